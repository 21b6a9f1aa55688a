// The scanner's part in the nested tree: where statements and regions start and end.
// It keeps no state. What came before shows in the tokens that the parser would accept.

enum TreeToken {
  REGION_START = END_OF_OUTLINE + 1,
  // Empty tokens. The last three stand in for text that is not typed yet.
  END_OF_STATEMENT,
  UNCLOSED,
  MISSING_NAME,
  MISSING_COLON,
  // Never produced here, only asked about.
  AWAITS_MORE, // behind `,`, `:` or `=`
  COMPLETE,    // behind an op's type or region
  OUTLINE_MARKER,
  CLOSING_PARENTHESIS,
  CLOSING_BRACKET,
  CLOSING_BRACE,
};

// While it recovers from an error, the parser accepts every token.
static inline bool is_recovering(const bool *valid) { return valid[OPERATION_TEXT] && valid[UNCLOSED]; }

static inline bool is_in_outline(const bool *valid) {
  return (valid[OPERATION_TEXT] || valid[OPERATION_NAME] || valid[REGION_OPEN]) && !valid[UNCLOSED];
}

// Just behind a `{`: whether ops follow, not attributes. `{}` and `{ a.b }` could be either, and stay in the op's text.
static bool opens_region(TSLexer *lexer) {
  bool new_line = eat_trivia(lexer, false);
  int32_t c = lexer->lookahead;
  if (at_end(lexer) || c == '^') return true;
  if (c == '%') return statement_start(lexer) != NO_START || (new_line && at_line_end(lexer));
  if (c == '#' || c == '!' || c == '"') return statement_start(lexer) != NO_START;
  if (!is_letter(c)) return false;
  Word word = eat_word(lexer);
  Start start = start_after_word(lexer, &word);
  c = lexer->lookahead;
  if (start == FIRM_START) return true;
  if (start != NO_START) return new_line || (c != '}' && c != '{');
  return new_line && c == '%';
}

// `^name:` or `^name(%argument:`, which a successor never is at the start of a line.
static bool label_follows(TSLexer *lexer, unsigned *depth) {
  eat_name(lexer);
  eat_blanks(lexer);
  if (lexer->lookahead == ':') return true;
  if (!eat(lexer, '(')) return false;
  ++*depth;
  eat_blanks(lexer);
  if (lexer->lookahead != '%') return true;
  eat_name(lexer);
  // A successor's operands are printed with a space before their colon.
  if (lexer->lookahead == ':') return true;
  unsigned open = 1;
  while (open && !at_line_end(lexer) && lexer->lookahead != '{' && lexer->lookahead != '}') {
    open += (lexer->lookahead == '(') - (lexer->lookahead == ')');
    advance(lexer);
  }
  *depth += open - 1;
  eat_blanks(lexer);
  return !open && lexer->lookahead == ':';
}

typedef struct {
  int32_t next;
  bool new_line;
  bool commented;
} Gap;

// Looks past white space and comments.
static Gap skip_gap(TSLexer *lexer) {
  Gap gap = {0, false, false};
  for (;;) {
    gap.next = lexer->lookahead;
    if (is_blank(gap.next) || is_newline(gap.next)) {
      gap.new_line |= is_newline(gap.next);
      lexer->advance(lexer, true);
    } else if (eat(lexer, '/') && lexer->lookahead == '/') {
      gap.commented = true;
      eat_line(lexer);
    } else {
      return gap;
    }
  }
}

static bool produce(TSLexer *lexer, enum TreeToken token) {
  lexer->result_symbol = token;
  return true;
}

static bool name_follows(TSLexer *lexer, Gap gap) {
  if (!is_letter(gap.next)) return gap.next == '"';
  Word word = eat_word(lexer);
  return !gap.new_line || !(is(&word, "return") || is(&word, "func.func"));
}

// Between statements, only text that starts none is the scanner's.
static bool scan_between_statements(TSLexer *lexer, const bool *valid, Gap gap) {
  int32_t c = gap.next;
  if (gap.commented) return false;
  if (c != '/' && at_end(lexer)) return valid[UNCLOSED] && produce(lexer, UNCLOSED);
  if (c == '"' || is_letter(c) || (c == '}' && valid[CLOSING_BRACE]) || (c == 1 && valid[OUTLINE_MARKER])) return false;
  if (c == '%' && eat_results(lexer)) return false;
  if ((c == '#' || c == '!') && statement_start(lexer) == FIRM_START) return false;
  if (c == '^' || c == '{' || c == '}') advance(lexer);
  if (c == '^' && is_word(lexer->lookahead)) return false;
  if (c == '{' && eat(lexer, '-') && lexer->lookahead == '#') return false;
  return stray(lexer);
}

// Whether the text ahead belongs to another statement, or to a bracket further out.
static bool ends_here(TSLexer *lexer, const bool *valid, Gap gap) {
  int32_t c = gap.next;
  bool outside = valid[END_OF_STATEMENT], awaits_more = valid[AWAITS_MORE];
  if (c == '/') return false;
  if (at_end(lexer)) return true;
  if (c == ')') return !valid[CLOSING_PARENTHESIS];
  if (c == ']') return !valid[CLOSING_BRACKET];
  if (c == '}') return !valid[CLOSING_BRACE];
  if (c == '^') {
    unsigned depth = 0;
    return gap.new_line && outside && !awaits_more && label_follows(lexer, &depth);
  }
  if (c == '#' || c == '!') return gap.new_line && statement_start(lexer) == FIRM_START;
  if (c != '%' && c != '"' && !is_letter(c)) return false;
  if (!gap.new_line) return valid[COMPLETE] && !awaits_more && statement_start(lexer) >= LOOSE_START;
  Start start = statement_start(lexer);
  return start == FIRM_START || (start != NO_START && outside && (c == '%' || !awaits_more));
}

static bool scan_tree(TSLexer *lexer, const bool *valid) {
  if (is_recovering(valid)) return false;
  lexer->mark_end(lexer);
  Gap gap = skip_gap(lexer);
  if (valid[STRAY_TEXT]) return scan_between_statements(lexer, valid, gap);
  if (valid[MISSING_NAME]) return !name_follows(lexer, gap) && produce(lexer, MISSING_NAME);
  if (valid[MISSING_COLON]) return gap.next != '(' && gap.next != ':' && produce(lexer, MISSING_COLON);
  if (!valid[END_OF_STATEMENT] && !valid[UNCLOSED]) return false;

  enum TreeToken end = valid[END_OF_STATEMENT] ? END_OF_STATEMENT : UNCLOSED;
  if (gap.next != '{') return ends_here(lexer, valid, gap) && produce(lexer, end);
  advance(lexer);
  if (lexer->lookahead == '-') return eat(lexer, '-') && lexer->lookahead == '#' && produce(lexer, end);
  lexer->mark_end(lexer);
  return !gap.commented && valid[REGION_START] && opens_region(lexer) && produce(lexer, REGION_START);
}
