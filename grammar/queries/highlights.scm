; Where two patterns match, the later one wins. The captures are those that both Neovim and Helix colour.

(comment) @comment
(string) @string
(number) @constant.numeric
(dimensions) @constant.numeric
(boolean) @constant.builtin.boolean
(keyword) @keyword
"loc" @keyword

["(" ")" "[" "]" "{" "}" "<" ">" "{-#" "#-}"] @punctuation.bracket
["," ":" "::"] @punctuation.delimiter
["=" "->" (operator)] @operator

(op_name) @function.builtin
(symbol) @function
[(block_name) (successor)] @label
[(value) (result_number)] @variable

(builtin_type) @type.builtin
[(type_name) (type_alias)] @type

(attribute_kind) @constructor
(attribute_alias) @constant
(attribute_name) @attribute
((keyword) @attribute . "=")

(block_label (parenthesized (value) @variable.parameter))
(body (symbol) . (parenthesized (value) @variable.parameter . ":"))
