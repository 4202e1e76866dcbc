#show: report.with(
  paper: "$papersize$",
  title: [$title$],
$if(subtitle)$
  subtitle: [$subtitle$],
$endif$
$for(by-author)$
  author: [$it.name.literal$],
$endfor$
)
