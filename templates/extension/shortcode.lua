-- {{< shrinkage PART >}}: a table, a figure or a piece of commentary that pre-render has made.
local report = require("./report")

return {
  shrinkage = function(arguments, _, meta, _, context)
    local name = pandoc.utils.stringify(arguments[1] or "")
    if not report.about(meta) then
      report.stop("{{< shrinkage " .. name .. " >}} works only in report.qmd, rendered as part of its project.")
    end
    if context ~= "block" then
      report.stop("Put {{< shrinkage " .. name .. " >}} on a line of its own, between blank lines.")
    end
    local text = report.part(name) or report.stop("The report has no part '" .. name .. "' in this format.")
    return quarto.utils.string_to_blocks(text)
  end,
}
