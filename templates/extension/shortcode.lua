-- The filters replace each {{< shrinkage PART >}}, so one that gets here is astray.
local report = require("report")

return {
  shrinkage = function(arguments)
    local call = "{{< shrinkage " .. pandoc.utils.stringify(arguments[1] or "") .. " >}}"
    if report.restore_inputs(".") then report.stop("An earlier render was cut short. Run this again.") end
    report.stop(call .. " works only on a line of its own, in a file that `render:` in _quarto.yml lists.")
  end,
}
