# Written afresh at every render. To change the look, put a file of the same name in templates/.
title: Shrinkage report
quarto-required: ">=1.7"
contributes:
  shortcodes: [shortcode.lua]
  engines: [{path: index.js}]
