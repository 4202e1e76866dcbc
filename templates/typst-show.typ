#show: report.with(
  paper: "$papersize$",
  title: [$title$],
$if(subtitle)$
  subtitle: [$subtitle$$if(date)$ · $date$$endif$],
$elseif(date)$
  subtitle: [$date$],
$endif$
$if(by-author)$
  author: (
$for(by-author)$
    [$it.name.literal$$if(it.affiliations)$ ($for(it.affiliations)$$it.name$$sep$, $endfor$)$endif$$if(it.email)$, $it.email$$endif$],
$endfor$
  ).join(" · "),
$endif$
)
