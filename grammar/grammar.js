// MLIR has no fixed grammar: each op defines its own syntax. This one finds what holds in every dialect.
//
// It has two shapes. Editors get a nested tree. The analysis starts its input with the byte 1, and gets a flat outline.

const IDENTIFIER = /[A-Za-z_][\w$.]*/;
const SUFFIX = /\d[\w$.]*|[A-Za-z_$.-][\w$.-]*/;
// An unclosed string ends with its line.
const STRING = /"([^"\\\r\n]|\\[^\r\n])*"?/;
const UNDOTTED = /[\w$-]+/;
const DOTTED = /[\w$-]+\.[\w$.-]*/;

const BUILTIN_ATTRIBUTES = [
  "affine_map",
  "affine_set",
  "array",
  "dense",
  "dense_resource",
  "distinct",
  "sparse",
  "strided",
  "unit",
];

const separated = (rule) => seq(rule, repeat(seq(",", rule)));
const closedBy = ($, bracket) => choice(bracket, $._unclosed);
const awaiting = ($, punctuation) => seq(punctuation, optional($._awaits_more));

module.exports = grammar({
  name: "mlir",

  externals: ($) => [
    $.results,
    $.operation_name,
    $.operation_text,
    $.region_open,
    $.region_close,
    $.label_text,
    $.alias_text,
    $.metadata_text,
    $.stray_text,
    $.operation_line,
    $._line_before_region,
    $._end_of_outline,

    // The tree's tokens, which src/tree.h explains.
    $._region_start,
    $._end_of_statement,
    $._unclosed,
    $._missing_name,
    $._missing_colon,
    $._awaits_more,
    $._complete,
    "\u0001",
    ")",
    "]",
    "}",
  ],

  extras: ($) => [/[\s\uFEFF]/, $.comment],

  word: ($) => $.keyword,

  rules: {
    source_file: ($) => choice($.outline, repeat(choice($._statement, $.block_label))),

    // The analysis parses a window of a file at a time, so the outline is flat: a region's ends may lie in other windows.
    outline: ($) =>
      seq(
        "\u0001",
        repeat(choice($.operation_line, $.head, $.tail, $.label_text, $.alias_text, $.metadata_text, $.stray_text)),
        $._end_of_outline,
      ),

    // An op up to its first region, or all of it. One that the analysis shows as a plain line is a single token.
    head: ($) =>
      choice(
        seq(optional($.results), $.operation_name, $.operation_text, optional($.region_open)),
        seq($._line_before_region, $.region_open),
      ),

    // From the end of a region to the op's next region, or to its end.
    tail: ($) => seq($.region_close, $.operation_text, optional($.region_open)),

    _statement: ($) => choice($.operation, $.alias_definition, $.metadata, $.stray_text),

    operation: ($) =>
      seq(
        choice(seq(separated($.result), "=", choice($._name, $._missing_name)), $._name),
        optional($.body),
        $._end_of_statement,
      ),

    result: ($) => seq($.value, optional(seq(":", field("count", $.number)))),

    _name: ($) => field("name", alias(choice($.keyword, $.string), $.op_name)),

    // All that follows an op's name, in the op's own syntax. Behind a type or a region, another op may share the line.
    body: ($) => {
      const start = choice($._term, $._comma, ">", ")", "]");
      const completion = choice($._colon, $.region);
      const rest = seq(completion, repeat(choice(start, completion)), optional($._complete));
      return choice(seq(repeat1(start), optional(rest)), rest);
    },

    region: ($) => seq(alias($._region_start, "{"), repeat($._statement), repeat($.block), closedBy($, "}")),

    block: ($) => seq($.block_label, repeat($._statement)),

    block_label: ($) => seq(field("name", $.block_name), repeat($.parenthesized), choice(":", $._missing_colon)),

    alias_definition: ($) =>
      seq(
        field(
          "name",
          choice(
            $.attribute_alias,
            $.type_alias,
            alias($._dialect_attribute_name, $.attribute_alias),
            alias($._dialect_type_name, $.type_alias),
          ),
        ),
        awaiting($, "="),
        repeat(choice($._item, ">", ")", "]")),
        $._end_of_statement,
      ),

    // Holds `dialect_resources`.
    metadata: ($) => seq("{-#", repeat(choice($._item, ">")), closedBy($, "#-}")),

    _item: ($) => choice($._term, $._comma, $._colon, $.region),
    _comma: ($) => awaiting($, ","),
    _colon: ($) => awaiting($, ":"),

    _term: ($) =>
      choice($._nameless_term, $.keyword, $.string, $.boolean, $.builtin_type, $.builtin_attribute, $.location),

    // A term that cannot be taken for the name of an attribute.
    _nameless_term: ($) =>
      choice(
        seq($.value, optional($.result_number)),
        alias($.block_name, $.successor),
        $.symbol,
        $.number,
        $.type_alias,
        $.dialect_type,
        $.attribute_alias,
        $.dialect_attribute,
        $.parenthesized,
        $.bracketed,
        $.angled,
        $.dictionary,
        awaiting($, "="),
        "->",
        "::",
        $.operator,
      ),

    parenthesized: ($) => seq("(", repeat(choice($._item, ">")), closedBy($, ")")),
    bracketed: ($) => seq("[", repeat(choice($._item, ">")), closedBy($, "]")),
    angled: ($) => $._parameters,
    _parameters: ($) => seq("<", repeat($._item), closedBy($, ">")),
    _type_parameters: ($) => seq("<", optional($.dimensions), repeat($._item), closedBy($, ">")),

    dictionary: ($) => seq("{", separated(optional($._entry)), closedBy($, "}")),
    _entry: ($) => choice($.named_attribute, seq(choice($._nameless_term, ":", ">", $.region), repeat($._entry_item))),
    _entry_item: ($) => choice($._term, $._colon, $.region, ">"),
    named_attribute: ($) => seq(field("name", alias(choice($.keyword, $.string), $.attribute_name)), repeat($._entry_item)),

    builtin_type: ($) =>
      choice(
        $._scalar_type,
        prec.right(seq(choice("tensor", "memref", "vector", "complex", "tuple"), optional($._type_parameters))),
      ),

    dialect_type: ($) =>
      choice(
        prec.right(seq(alias($._dialect_type_name, $.type_name), optional($._type_parameters))),
        prec(1, seq(alias($.type_alias, $.type_name), $._type_parameters)),
      ),

    builtin_attribute: ($) =>
      prec.right(seq(alias(choice(...BUILTIN_ATTRIBUTES), $.attribute_kind), optional($._parameters))),

    dialect_attribute: ($) =>
      choice(
        prec.right(seq(alias($._dialect_attribute_name, $.attribute_kind), optional($._parameters))),
        prec(1, seq(alias($.attribute_alias, $.attribute_kind), $._parameters)),
      ),

    location: ($) => prec.right(seq("loc", optional($.parenthesized))),

    boolean: () => choice("true", "false"),
    _scalar_type: () => /[su]?i\d+|f(16|32|64|80|128)|bf16|tf32|f\dE\dM\d[A-Z0-9]*|index|none/,
    // Its precedence keeps `0xf32` from being read as a number.
    dimensions: () => token(prec(1, /((\d+|\?|\*|\[\d+\])x)+/)),
    value: () => token(seq("%", SUFFIX)),
    result_number: () => token.immediate(prec(1, /#\d+/)),
    block_name: () => token(seq("^", SUFFIX)),
    symbol: () => token(seq("@", choice(/[\w$.]+/, STRING))),
    type_alias: () => token(seq("!", UNDOTTED)),
    attribute_alias: () => token(seq("#", UNDOTTED)),
    _dialect_type_name: () => token(seq("!", DOTTED)),
    _dialect_attribute_name: () => token(seq("#", DOTTED)),
    number: () => /-?(0x[0-9a-fA-F]+|\d+(\.\d*)?([eE][-+]?\d+)?)/,
    string: () => STRING,
    keyword: () => IDENTIFIER,
    comment: () => /\/\/[^\r\n]*/,
    operator: () => /[<>=]=|[^\s\uFEFF\w"(){}\[\]<>,:=]/,
  },
});
