-- Put each part where frame.lua has marked its place. A shortcode's own handler would be too
-- late: by then Quarto has chosen which of its filters to skip, cross-references among them.
local report = require("report")

local END = "<!-- end of a part -->"

-- Each call of Quarto's reader is slow to start, so all the parts are read in one.
local function read_together(names)
  local texts = names:map(function(name)
    return report.part(name) or report.stop("There is no part '" .. name .. "' in this format.")
  end)
  local source = table.concat(texts, "\n\n" .. END .. "\n\n")
  local parts, at = { [names[1]] = pandoc.Blocks({}) }, 1
  for _, block in ipairs(quarto.utils.string_to_blocks(source)) do
    if block.t == "RawBlock" and block.text == END then
      at = at + 1
      parts[names[at]] = pandoc.Blocks({})
    else
      parts[names[at]]:insert(block)
    end
  end
  if at < #names then report.stop("Something in the part '" .. names[at] .. "' is never closed.") end
  return parts
end

function Pandoc(document)
  local names = pandoc.List()
  document:walk({ Div = function(div) names[#names + 1] = div.attributes["shrinkage-part"] end })
  if #names == 0 then return nil end
  local parts = read_together(names)
  return document:walk({
    Div = function(div)
      local blocks = parts[div.attributes["shrinkage-part"]]
      -- On slides, slides.css sets the parts apart from the user's own words.
      if FORMAT == "revealjs" and blocks and #blocks > 0 then return pandoc.Div(blocks, { class = "shrinkage-part" }) end
      return blocks
    end,
  })
end
