-- Quarto collapses a callout only on a themed page. On the plain one, the browser does it.
function Callout(callout)
  if callout.collapse == nil or FORMAT ~= "html" or quarto.doc.has_bootstrap() then return nil end
  local is_open = tostring(callout.collapse) == "false"
  local title = pandoc.utils.blocks_to_inlines(quarto.utils.as_blocks(callout.title or {}))
  if #title == 0 then title = pandoc.Inlines((callout.type:gsub("^%l", string.upper))) end
  local start = '<details class="callout callout-' .. callout.type .. '"' .. (is_open and " open" or "") .. ">"
  local summary = { pandoc.RawInline("html", start .. "<summary>"), pandoc.Strong(title), pandoc.RawInline("html", "</summary>") }
  local blocks = pandoc.Blocks(pandoc.Plain(summary))
  if callout.attr.identifier == "" then
    blocks:extend(quarto.utils.as_blocks(callout.content))
  else
    -- A callout with a label has to stay one, for cross-references to find it.
    blocks:insert((quarto.Callout({ type = callout.type, content = callout.content, attr = callout.attr })))
  end
  blocks:insert(pandoc.RawBlock("html", "</details>"))
  return blocks
end
