-- Mark the places of a document's parts, and add its values, our notices and the settings that
-- outrank its own. parts.lua then fills those places.
local report = require("report")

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

-- A comment is the author's note to herself. Quarto would publish it in the page, and would even
-- run a shortcode within it. One that starts with a bar is an instruction to Quarto.
local function without_comment(raw)
  local inside = raw.format == "html" and raw.text:match("^%s*<!%-%-(.*)%-%->%s*$")
  if inside and not (inside:find("-->", 1, true) or inside:match("^|")) then return {} end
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
    elseif not (block.t == "Header" and heads_nothing(blocks, at)) then
      return false
    end
  end
  return has_part
end

-- A section from the user's own template starts with its heading, which replaces the outline's.
local function is_replaced(blocks, place)
  local following = blocks[place + 1]
  local name = following and following.t == "Div" and following.attributes["shrinkage-part"]
  return blocks[place].level == 2 and name and (report.part(name) or ""):match("^## ")
end

local function as_metadata(value)
  if type(value) == "string" then return pandoc.utils.blocks_to_inlines(pandoc.read(value).blocks) end
  local map = {}
  for key, each in pairs(value) do map[key] = as_metadata(each) end
  return map
end

local function add_values(meta, values)
  local all = meta["_quarto-vars"] or {}
  for name, value in pairs(values) do all[name] = as_metadata(value) end
  meta["_quarto-vars"] = all
end

local function set_title_block(meta, block)
  for key, value in pairs(block or {}) do meta[key] = value and as_metadata(value) or nil end
  -- Quarto has copied the user's `author` to `authors` by now.
  if block and block.author then meta.authors = { { name = { literal = meta.author } } } end
end

-- A site's other pages keep the site's look, so ours goes into this page alone.
local function add_look()
  local function text(name) return report.read(report.in_project("_extensions", "shrinkage", name)) end
  if FORMAT == "revealjs" then
    quarto.doc.include_text("in-header", "<style>" .. text("slides.css") .. "</style>")
    quarto.doc.include_text("after-body", text("slides.html"))
  elseif FORMAT == "html" then
    quarto.doc.include_text("in-header", "<style>" .. text("report.css") .. text("themed.css") .. "</style>")
    quarto.doc.include_text("after-body", text("scripts.html"))
  end
end

-- A bibliography in the front matter replaces the project's, which is where ours is named.
local function with_our_bibliography(given)
  local ours = pandoc.path.normalize(report.to_project() .. "/_extensions/shrinkage/references.bib")
  local listed = pandoc.utils.type(given) == "List" and given or pandoc.List({ given })
  listed = listed:map(pandoc.utils.stringify)
  if not listed:includes(ours) then listed:insert(ours) end
  return listed
end

function Pandoc(document)
  if quarto.project.directory then report.restore_inputs(quarto.project.directory) end
  local about, meta = report.about(), document.meta
  if not about then return nil end
  add_values(meta, about.values)
  set_title_block(meta, about.title_block[report.flavour()])
  if about.is_site then add_look() end
  if meta.bibliography then meta.bibliography = with_our_bibliography(meta.bibliography) end
  local written = document.blocks
    :walk({ RawBlock = without_comment, RawInline = without_comment })
    :walk({ Para = divide, Plain = divide })
  local blocks = pandoc.Blocks({ place_of("opening") })
  for at, block in ipairs(written) do
    local is_dropped = block.t == "Header" and (heads_nothing(written, at) or is_replaced(written, at))
    if not is_dropped then blocks:insert(block) end
  end
  blocks:insert(place_of("closing"))
  document.blocks = blocks
  return document
end
