-- The filters replace each {{< shrinkage PART >}} in report.qmd, so one that gets here is astray.
local report = require("./report")

return {
  shrinkage = function(arguments)
    local call = "{{< shrinkage " .. pandoc.utils.stringify(arguments[1] or "") .. " >}}"
    report.stop(call .. " works only in report.qmd, on a line of its own, and rendered in its project.")
  end,
}
