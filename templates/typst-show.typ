// Sets the whole document with `report`, of typst-template.typ.
#show: report.with(
  paper: "$if(papersize)$$papersize$$else$us-letter$endif$",
  title: [$title$],
$if(subtitle)$
  subtitle: [$subtitle$$if(date)$ · $date$$endif$],
$elseif(date)$
  subtitle: [$date$],
$endif$
$if(by-author)$
  author: (
$for(by-author)$
    [$it.name.literal$]
$if(it.affiliations)$
      + [ ($for(it.affiliations)$$it.name$$sep$, $endfor$)]
$endif$
$if(it.email)$
      + [, $it.email$]
$endif$
    ,
$endfor$
  ).join(" · "),
$endif$
)
