; An op's results lie outside its body. What its own syntax binds, such as a function's arguments, lies inside.
(body (region)) @local.scope
(region) @local.scope

(result (value) @local.definition.variable)

; `scf.for %i = ...` and `iter_args(%sum = ...)`
(body (value) @local.definition.variable . "=")
(parenthesized (value) @local.definition.variable . "=")

(block_label (parenthesized (value) @local.definition.variable.parameter))
(body (symbol) . (parenthesized (value) @local.definition.variable.parameter . ":"))

(value) @local.reference
