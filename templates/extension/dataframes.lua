-- Make a DataFrame that a chunk shows legible in every format, with no network.
-- One that is too wide is cut into several tables, as R prints it. Each repeats the
-- columns that name the rows.
local report = require("report")

-- Widths are counted in characters.
local LINE_WIDTH = FORMAT == "typst" and 135 or 100
local COLUMN_GAP = 2
-- A line of printed output that is this long fits the PDF as it is.
local PRINTED_WIDTH = 80
-- A longer text wraps within its cell.
local LONGEST_CELL = 50

-- Typst prints a column that lacks room over its neighbour, so the type shrinks until all fit.
local FIT_TABLE = [[
#let fit-table(body) = layout(room => {
  let sized(size) = {
    set table(inset: (x: 0.45 * size, y: 0.35 * size))
    show table.cell: set text(size: size)
    body
  }
  let needed = measure(sized(9pt)).width + 1pt
  let whole = sized(9pt * calc.clamp(room.width / needed, 0.7, 1))
  block(breakable: measure(whole, width: room.width).height > 3in, whole)
})
#fit-table[]]

-- Printed columns are lost if a line wraps. A monospaced letter is 0.6 em wide.
local FIT_TEXT = [[
#let fit-text(letters, body) = layout(room => {
  let size = (room.width - 20pt) / (0.61 * letters)
  show raw: set text(size: calc.clamp(size.pt(), 5.5, 8.4) * 1pt)
  body
})
#fit-text(%d)[]]

local function within(opening, block)
  if FORMAT ~= "typst" then return { block } end
  return { pandoc.RawBlock("typst", opening), block, pandoc.RawBlock("typst", "]") }
end

-- The cells of these rows, with one for every column. A cell that spans columns is repeated in
-- each, and one that spans rows leaves empty cells beneath it.
local function as_grid(rows)
  local grid = rows:map(function() return {} end)
  for y, row in ipairs(rows) do
    local x = 1
    for _, cell in ipairs(row.cells) do
      while grid[y][x] do x = x + 1 end
      for down = 0, math.min(cell.row_span - 1, #rows - y) do
        for across = 0, cell.col_span - 1 do
          local contents = down == 0 and cell.contents or {}
          grid[y + down][x + across] = pandoc.Cell(contents, cell.alignment, 1, 1, cell.attr)
        end
      end
    end
  end
  return grid
end

local function text_of(cell)
  return cell and pandoc.utils.stringify(cell.contents) or ""
end

local function column_widths(grid, count)
  local widths = {}
  for x = 1, count do
    local longest = 0
    for _, cells in ipairs(grid) do
      longest = math.max(longest, pandoc.text.len(text_of(cells[x])))
    end
    widths[x] = math.min(longest, LONGEST_CELL) + COLUMN_GAP
  end
  return widths
end

-- How many columns name the rows, from the first row's cells. They are the index, whose cells
-- Quarto marks as "th". Where that only counts the rows, a column of words after it joins it.
local function naming_columns(cells)
  local count = 0
  for _, cell in ipairs(cells) do
    if cell.attr.attributes["quarto-table-cell-role"] ~= "th" then break end
    count = count + 1
  end
  local function is_number(cell) return tonumber(text_of(cell)) ~= nil end
  if count == 1 and is_number(cells[1]) and not is_number(cells[2]) then return 2 end
  return count
end

-- The numbers of the columns in each table. Each takes as many as fit in `width`.
local function fill_lines(widths, repeated, width)
  local groups, used = pandoc.List(), math.huge
  for x = repeated + 1, #widths do
    if used + widths[x] > width then
      groups:insert(pandoc.List())
      used = 0
      for own = 1, repeated do
        groups[#groups]:insert(own)
        used = used + widths[own]
      end
    end
    groups[#groups]:insert(x)
    used = used + widths[x]
  end
  return groups
end

-- The same, in the narrowest tables that are no more in number, so that none has one stray column.
local function column_groups(widths, repeated)
  local fewest, width = #fill_lines(widths, repeated, LINE_WIDTH), LINE_WIDTH
  while width > 0 and #fill_lines(widths, repeated, width - 1) == fewest do width = width - 1 end
  return fill_lines(widths, repeated, width)
end

local function with_columns(frame, head, body, columns)
  local function rows(grid)
    return grid:map(function(cells)
      return pandoc.Row(columns:map(function(x) return cells[x] or pandoc.Cell({}) end))
    end)
  end
  local piece = frame:clone()
  piece.colspecs = columns:map(function(x) return frame.colspecs[x] end)
  piece.head = pandoc.TableHead(rows(head))
  piece.bodies = { { attr = pandoc.Attr(), head = {}, body = rows(body), row_head_columns = 0 } }
  return piece
end

local function in_pieces(frame)
  if #frame.bodies ~= 1 then return { frame } end
  local head, body = as_grid(frame.head.rows), as_grid(frame.bodies[1].body)
  local widths = column_widths(head .. body, #frame.colspecs)
  local groups = column_groups(widths, naming_columns(body[1] or {}))
  if #groups < 2 then return { frame } end
  return groups:map(function(columns) return with_columns(frame, head, body, columns) end)
end

local function legible_table(frame)
  -- A Styler's table has no class, and an id such as T_1a2b3.
  if not (frame.classes:includes("dataframe") or frame.identifier:match("^T_")) then return nil end
  if not frame.classes:includes("dataframe") then frame.classes:insert("dataframe") end
  frame.colspecs = frame.colspecs:map(function() return { pandoc.AlignRight } end)
  local blocks = pandoc.Blocks({})
  for number, piece in ipairs(in_pieces(frame)) do
    if number > 1 then piece.caption = { long = {} } end
    blocks:extend(within(FIT_TABLE, piece))
  end
  return blocks
end

-- A DataFrame that was printed as text.
local function legible_text(output)
  if FORMAT ~= "typst" or not output.classes:includes("cell-output") then return nil end
  return output:walk({
    CodeBlock = function(block)
      local longest = 1
      for line in block.text:gmatch("[^\n]+") do
        longest = math.max(longest, pandoc.text.len(line))
      end
      if longest <= PRINTED_WIDTH then return nil end
      return within(FIT_TEXT:format(longest), block)
    end,
  })
end

-- For any output in HTML, Quarto fetches RequireJS and jQuery, in case the output is a widget.
local WIDGET_LIBRARIES = '<script src="https://[^"]*/require%.min%.js".-define%(.jquery.-</script>'

local function has_widget(document)
  local found = false
  local function look_for_script(raw) found = found or raw.text:find("<script") ~= nil end
  document:walk({
    Div = function(output)
      if output.classes:includes("cell-output-display") then
        output:walk({ RawBlock = look_for_script, RawInline = look_for_script })
      end
    end,
  })
  return found
end

local function without_widget_libraries(raw)
  raw.text = raw.text:gsub(WIDGET_LIBRARIES, "")
  return raw
end

function Pandoc(document)
  if not report.about() then return nil end
  local includes = document.meta["header-includes"]
  if includes and not has_widget(document) then
    document.meta["header-includes"] = includes:map(function(include)
      return include:walk({ RawBlock = without_widget_libraries })
    end)
  end
  return document:walk({ Table = legible_table, Div = legible_text })
end
