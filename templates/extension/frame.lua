-- What report.qmd gets without asking: settings that outrank its front matter, and our notices.
local report = require("./report")

local function shortcode_name(block)
  local only = block.t == "Para" and #block.content == 1 and block.content[1]
  local raw = only and only.t == "Span" and only.attributes["data-raw"]
  return raw and raw:match("^{{<%s*shrinkage%s+['\"]?([%w-]+)")
end

local function is_comment(block)
  return block.t == "RawBlock" and block.text:match("^%s*<!%-%-")
end

-- Whether the heading at this place has only parts under it, none with anything to say.
local function heads_nothing(blocks, place)
  local has_part = false
  for at = place + 1, #blocks do
    local block, name = blocks[at], shortcode_name(blocks[at])
    if block.t == "Header" and block.level <= blocks[place].level then break end
    if name and report.part(name) == "" then has_part = true
    elseif not is_comment(block) then return false end
  end
  return has_part
end

function Pandoc(document)
  local about = report.about(document.meta)
  if not about then return nil end
  for key, value in pairs(about.set or {}) do document.meta[key] = value or nil end
  local blocks = pandoc.read(report.part("notice") or "").blocks
  for at, block in ipairs(document.blocks) do
    if not (block.t == "Header" and heads_nothing(document.blocks, at)) then blocks:insert(block) end
  end
  document.blocks = blocks .. pandoc.read(report.part("missing-fonts") or "").blocks
  return document
end
