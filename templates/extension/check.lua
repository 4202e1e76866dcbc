-- Stop at what Quarto only warns of, so that no report is handed over with a hole in it.
local report = require("report")

local function exists(path)
  local file = io.open(path, "rb")
  return file and file:close()
end

-- Pandoc's default style is slow to load, and only the user's own sources need it.
local function short_style(cited)
  for _, each in ipairs(cited) do
    if pandoc.utils.stringify(each.keyword or "") ~= "short-style" then return nil end
  end
  return report.to_project() .. "/_extensions/shrinkage/references.csl"
end

function Pandoc(document)
  local about = report.about()
  if not about then return nil end
  local problems, references, style = pandoc.List(), nil, nil

  local function is_listed(key)
    if not references then
      local cited = pandoc.utils.references(document)
      references = {}
      for _, each in ipairs(cited) do references[each.id] = true end
      style = document.meta.csl or short_style(cited)
    end
    return references[key]
  end

  document = document:walk({
    Strong = function(strong)
      local label = pandoc.utils.stringify(strong):match("^%?@(.*)")
      if label then problems:insert("Nothing in the report has the label @" .. label .. ".") end
    end,
    Image = function(image)
      local figure = image.src:match("^data:shrinkage,(.*),end")
      if figure then
        image.src = report.to_project() .. "/" .. figure
        return image
      end
      local path = image.src:gsub("%%(%x%x)", function(code) return string.char(tonumber(code, 16)) end)
      if path:match("^%a%a+:") or exists(path) or exists("." .. path) then return nil end
      local commentary = report.to_project() .. "/commentary/"
      if exists(commentary .. path) then
        image.src = commentary .. image.src
        return image
      end
      problems:insert("The image " .. path .. " is neither in the project's folder nor in commentary/.")
    end,
    Cite = function(cite)
      for _, citation in ipairs(cite.citations) do
        if not is_listed(citation.id) then
          -- With no bibliography of the user's own, @name is most likely a handle.
          if citation.mode == "AuthorInText" and not about.has_bibliography and not citation.id:match("^%l%l%l?%-") then return cite.content end
          problems:insert("No bibliography has the key @" .. citation.id .. ".")
          references[citation.id] = true
        end
      end
    end,
  })
  if #problems > 0 then report.stop(table.concat(problems, " ")) end
  if style then document.meta.csl = style end
  return document
end
