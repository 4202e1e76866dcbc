-- What the shortcode and the filters share.
local M = {}

-- What pre-render says about this document, or nil for any other document in the project.
function M.about(meta)
  local about = meta["shrinkage-report"]
  local name = pandoc.path.filename(quarto.doc.input_file)
  if about and pandoc.utils.stringify(about.file or name) == name then return about end
end

function M.stop(message)
  io.stderr:write("Error in the report: " .. message .. "\n")
  os.exit(1)
end

function M.in_project(...)
  return pandoc.path.join({ quarto.project.directory or ".", ... })
end

function M.read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("a")
  file:close()
  return text
end

local parts

-- A part's Markdown, as pre-render wrote it for this format.
function M.part(name)
  if not parts then
    local format = ({ typst = "pdf", html = "html" })[FORMAT] or "docx"
    parts = quarto.json.decode(M.read(M.in_project(".shrinkage", "parts", format .. ".json")) or "{}")
  end
  return parts[name]
end

return M
