-- What the shortcode and the filters share.
local M = {}

function M.stop(message)
  io.stderr:write("Error in the report: " .. message .. "\n")
  os.exit(1)
end

-- A batch's copies lie in the project's folder, though Quarto takes them for files of no project.
local function project_folder()
  return quarto.project.directory or pandoc.path.directory(quarto.doc.input_file)
end

function M.in_project(...)
  return pandoc.path.join({ project_folder(), ... })
end

-- The relative path from this file's folder to the project's.
function M.to_project()
  return quarto.project.offset or "."
end

function M.read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("a")
  file:close()
  return text
end

-- This file's path within its project.
function M.name()
  return (pandoc.path.make_relative(quarto.doc.input_file, project_folder()):gsub("\\", "/"))
end

local about

-- The parts and values that pre-render wrote for this file, or nil if it does not use the report.
function M.about()
  if about == nil then
    local folder = pandoc.utils.sha1(M.name()):sub(1, 12)
    local text = M.read(M.in_project(".shrinkage", "parts", folder, "about.json"))
    -- Pandoc's decoder is much faster than Quarto's, which is written in Lua.
    about = text and pandoc.json.decode(text, false) or false
  end
  return about or nil
end

-- Which of the templates' three spellings this format gets. Word's is plain Markdown.
function M.flavour()
  local own = ({ typst = "pdf", html = "html", revealjs = "html" })[FORMAT]
  return M.about().parts[own or ""] and own or "docx"
end

function M.part(name)
  return (M.about().parts[M.flavour()] or {})[name]
end

-- Pre-render may keep documents out of one render. Post-render undoes that too, but a render that
-- fails never gets that far.
function M.restore_inputs(project)
  local path = pandoc.path.join({ project, ".shrinkage", "report.yml" })
  local text = M.read(path)
  local generated = text and text:find('"project"', 1, true) and pandoc.json.decode(text, false)
  if not (generated and generated.project) then return false end
  local file = io.open(path, "wb")
  if file then file:write((text:gsub(',?%s*"project": %b{}', ""))):close() end
  return true
end

return M
