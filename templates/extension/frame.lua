-- Mark the places of report.qmd's parts, and add our notices and the settings that outrank its own.
local report = require("./report")

local function part_called(inline)
  local raw = inline.t == "Span" and inline.attributes["data-raw"]
  return raw and raw:match("^{{<%s*shrinkage%s+['\"]?([%w-]+)")
end

local function place_of(name)
  return pandoc.Div({}, { ["shrinkage-part"] = name })
end

-- A part is made of blocks, so one that stands within a paragraph divides it.
local function divide(paragraph)
  if not paragraph.content:find_if(part_called) then return nil end
  local blocks, words = pandoc.Blocks({}), pandoc.Inlines({})
  local function end_words()
    if words:find_if(function(each) return each.t ~= "Space" and each.t ~= "SoftBreak" end) then
      blocks:insert(pandoc.Para(words))
    end
    words = pandoc.Inlines({})
  end
  for _, inline in ipairs(paragraph.content) do
    if part_called(inline) then
      end_words()
      blocks:insert(place_of(part_called(inline)))
    else
      words:insert(inline)
    end
  end
  end_words()
  return blocks
end

-- Whether the heading at this place has only parts under it, none with anything to say.
local function heads_nothing(blocks, place)
  local has_part = false
  for at = place + 1, #blocks do
    local block = blocks[at]
    if block.t == "Header" and block.level <= blocks[place].level then break end
    local name = block.t == "Div" and block.attributes["shrinkage-part"]
    if name and report.part(name) == "" then
      has_part = true
    elseif not (block.t == "RawBlock" and block.text:match("^%s*<!%-%-")) then
      return false
    end
  end
  return has_part
end

-- Post-render undoes the skipping of the index too, but a render that fails never gets that far.
local function stop_skipping()
  local path = report.in_project(".shrinkage", "report.yml")
  local text, found = (report.read(path) or ""):gsub(',%s*"project": %b{}', "")
  local file = found > 0 and io.open(path, "wb")
  if file then file:write(text):close() end
end

-- A bibliography in the front matter replaces the project's, which is where ours is named.
local function with_our_bibliography(given)
  local ours = "_extensions/shrinkage/references.bib"
  local listed = pandoc.utils.type(given) == "List" and given or pandoc.List({ given })
  listed = listed:map(pandoc.utils.stringify)
  if not listed:includes(ours) then listed:insert(ours) end
  return listed
end

function Pandoc(document)
  stop_skipping()
  local about = report.about(document.meta)
  if not about then return nil end
  for key, value in pairs(about.set or {}) do document.meta[key] = value or nil end
  document.meta.bibliography = with_our_bibliography(document.meta.bibliography)
  local written = document.blocks:walk({ Para = divide, Plain = divide })
  local blocks = pandoc.Blocks({ place_of("notice") })
  for at, block in ipairs(written) do
    if not (block.t == "Header" and heads_nothing(written, at)) then blocks:insert(block) end
  end
  blocks:insert(place_of("missing-fonts"))
  document.blocks = blocks
  return document
end
