-- No format here is made by LaTeX, and Pandoc drops raw LaTeX from the others without a word.
-- So convert what Pandoc can read, put values into maths, and stop at the rest.
local report = require("report")

local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do set[word] = true end
  return set
end

local NEW_PAGE = set_of("newpage pagebreak clearpage cleardoublepage")
-- Leaving these out loses no word. A macro has been applied by the time that a filter runs.
local LAYOUT_ONLY = set_of([[
  noindent indent centering hfill vfill hspace vspace smallskip medskip bigskip quad qquad
  maketitle newcommand renewcommand providecommand DeclareMathOperator def
]])
local PAGE_BREAK = {
  typst = pandoc.RawBlock("typst", "#pagebreak(weak: true)"),
  docx = pandoc.RawBlock("openxml", '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'),
  html = pandoc.RawBlock("html", '<div style="break-after: page"></div>'),
}

local function refuse(text, advice)
  report.stop("The LaTeX `" .. text:gsub("%s+", " ") .. "` cannot be shown. " .. advice)
end

-- A block marked {=latex} is meant for the PDF alone.
local function is_latex(raw)
  return raw.format == "tex" or (raw.format == "latex" and FORMAT == "typst")
end

local function converted(text)
  local function left_over(raw)
    local command = raw.text:match("^\\(%a+)")
    if NEW_PAGE[command] then
      local page_break = PAGE_BREAK[FORMAT] or PAGE_BREAK.html
      return pandoc[raw.t](page_break.format, page_break.text)
    end
    if LAYOUT_ONLY[command] then return {} end
    if command and (command:match("ref$") or command == "label") then
      refuse(raw.text, "Label with {#eq-name}, {#fig-name} or {#tbl-name}, and refer to it as @eq-name.")
    end
    refuse(raw.text, "Write it in Markdown or between dollar signs. For a backslash itself, type two.")
  end
  local blocks = pandoc.read(text, "latex+raw_tex").blocks
  -- A citation carries its own source as raw LaTeX.
  blocks = blocks:walk({ Cite = function(cite) return pandoc.Cite("@" .. cite.citations[1].id, cite.citations) end })
  return blocks:walk({ RawBlock = left_over, RawInline = left_over })
end

local function as_maths(value)
  local text = pandoc.utils.stringify(value):gsub("\u{2060}", ""):gsub("−", "-")
  -- Outside text, Typst puts a space after a thousands separator.
  if text:match("^[-+%d.,%%]+$") then return (text:gsub("%d+,[%d.,]+", "\\text{%0}"):gsub("%%", "\\%%")) end
  local escaped = text:gsub("[\\{}$&#%%_]", function(c) return c == "\\" and "\\textbackslash{}" or "\\" .. c end)
  return "\\text{" .. escaped .. "}"
end

-- Quarto's reader hides each shortcode behind this mark, and never looks for it in maths.
local HIDDEN = "b58fc729%-690b%-4000%-b19f%-365a4093b2ff[;-](%x+)[;-]"

local meta

-- Quarto's own lookup has not yet seen what frame.lua added to the metadata.
local function looked_up(shortcode, name)
  local value = ({ var = meta["_quarto-vars"], meta = meta })[shortcode]
  for key in name:gmatch("[^.]+") do value = type(value) == "table" and value[tonumber(key) or key] or nil end
  return value
end

local function with_values(text)
  text = text:gsub(HIDDEN, function(hex)
    return (hex:gsub("%x%x", function(byte) return string.char(tonumber(byte, 16)) end))
  end)
  -- Quarto 1.7 wraps it in a span instead.
  text = text:gsub('%[%[%]{%.quarto%-shortcode__.-data%-raw="({{<.->}})"}', "%1")
  return (text:gsub("{{<%s*(%a+)%s+['\"]?(.-)['\"]?%s*>}}", function(shortcode, name)
    local value = looked_up(shortcode, name)
    if not value then report.stop("{{< " .. shortcode .. " " .. name .. " >}} has no value inside maths.") end
    return as_maths(value)
  end))
end

-- Pandoc prints the source of a formula that it cannot read.
local function check_readable(formulas)
  local function readable(some)
    local html = pandoc.write(pandoc.Pandoc(pandoc.Plain(some)), "html", { html_math_method = "mathml" })
    return select(2, html:gsub("<math", "")) == #some
  end
  if readable(formulas) then return end
  local first = formulas:find_if(function(formula) return not readable({ formula }) end)
  refuse(first.text, "Check its braces and its commands; a package's commands are not known.")
end

function Pandoc(document)
  if quarto.doc.is_format("latex") then return nil end
  local formulas = pandoc.List()
  -- MathJax and KaTeX, if the user chose one, know more commands than Pandoc does.
  local is_for_pandoc = not quarto.doc.is_format("html") or PANDOC_WRITER_OPTIONS.html_math_method == "mathml"
  meta = document.meta
  document = document:walk({
    RawBlock = function(raw) return is_latex(raw) and converted(with_values(raw.text)) or nil end,
    RawInline = function(raw)
      return is_latex(raw) and pandoc.utils.blocks_to_inlines(converted(with_values(raw.text))) or nil
    end,
  }):walk({
    Math = function(formula)
      formula.text = with_values(formula.text)
      -- Pandoc makes no use of these, and trips over them after a subscript.
      if is_for_pandoc then formula.text = formula.text:gsub("\\label%s*%b{}", ""):gsub("\\nonumber", "") end
      formulas:insert(formula)
      return formula
    end,
  })
  if is_for_pandoc then check_readable(formulas) end
  return document
end
