// MLIR has no fixed grammar: each op defines its own syntax. This one finds what holds in every dialect.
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
    $._end_of_outline,
  ],

  extras: () => [],

  rules: {
    source_file: ($) => $.outline,

    // The analysis parses a window of a file at a time, so the outline is flat: a region's ends may lie in other windows.
    outline: ($) =>
      seq(
        "\u0001",
        repeat(choice($.head, $.tail, $.label_text, $.alias_text, $.metadata_text, $.stray_text)),
        $._end_of_outline,
      ),

    // An op up to its first region, or all of it.
    head: ($) => seq(optional($.results), $.operation_name, $.operation_text, optional($.region_open)),

    // From the end of a region to the op's next region, or to its end.
    tail: ($) => seq($.region_close, $.operation_text, optional($.region_open)),
  },
});
