-- Put each part where frame.lua has marked its place. A shortcode's own handler would be too
-- late: by then Quarto has chosen which of its filters to skip, cross-references among them.
local report = require("./report")

function Div(place)
  local name = place.attributes["shrinkage-part"]
  if not name then return nil end
  local text = report.part(name) or report.stop("There is no part '" .. name .. "' in this format.")
  return text == "" and {} or quarto.utils.string_to_blocks(text)
end
