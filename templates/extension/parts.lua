-- Put each part where frame.lua has marked its place. A shortcode's own handler would be too
-- late: by then Quarto has chosen which of its filters to skip, cross-references among them.
local report = require("report")

local END = "<!-- end of a part -->"

-- Read Markdown as Quarto does. A table in HTML that tells Quarto to leave it alone needs no
-- reading, and a long one would take most of the page's time.
local function read(markdown)
  local tables = {}
  markdown = markdown:gsub("\n```{=html}\n(<table.-)\n```", function(html)
    if not html:match("^[^>]*data%-quarto%-disable%-processing") then return nil end
    tables[#tables + 1] = html
    return "\n```{=shrinkage-table}\n" .. #tables .. "\n```"
  end)
  return quarto.utils.string_to_blocks(markdown):walk({
    RawBlock = function(raw)
      if raw.format == "shrinkage-table" then return pandoc.RawBlock("html", tables[tonumber(raw.text)]) end
    end,
  })
end

-- Each call of Quarto's reader is slow to start, so all the parts are read in one.
local function read_together(names)
  local texts = names:map(function(name)
    return report.part(name) or report.stop("There is no part '" .. name .. "' in this format.")
  end)
  local source = table.concat(texts, "\n\n" .. END .. "\n\n")
  local parts, at = { [names[1]] = pandoc.Blocks({}) }, 1
  for _, block in ipairs(read(source)) do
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
