// The scanner's part in the outline: it proposes where statements start and which braces hold regions.
//
// Tokens decide wherever they can. A line start counts only where they leave a doubt, or where a bracket is never
// closed. The reader, which knows each op's syntax, corrects the proposal.

typedef enum {
  AFTER_NAME, // of the op
  AFTER_KEYWORD,
  AFTER_OPENER,
  AFTER_CLOSER,
  AFTER_COMMA,
  AFTER_SIGN, // `:`, `=`, `->`, `/` or a lone `>`
  AFTER_VALUE,
} Previous;

typedef enum { ROUND, ANGLE, CURLY } Bracket;

enum { DEEPEST = 128 };

// What has been seen of one statement.
typedef struct {
  // The open brackets. The reader refuses text that nests deeper, so those need not match.
  uint8_t brackets[DEEPEST];
  unsigned depth, angles, braces;
  // The depth inside the `<` of a dialect's type or attribute, where MLIR knows no comments; else 0.
  unsigned body;
  Previous previous;
  // A line has ended since the previous token.
  bool new_line;
  // Its type or a region has come, so the op may end here.
  bool complete;
  bool has_results, is_alias;
  // The latest keyword was the first token of its line, so it may be an op that leaves out its dialect.
  bool keyword_leads;
} Text;

static inline bool awaits_more(Previous previous) { return previous == AFTER_COMMA || previous == AFTER_SIGN; }

static inline void took(Text *text, Previous token) {
  text->previous = token;
  text->new_line = false;
}

// Returns whether it took a lone slash too.
static inline bool eat_gap(TSLexer *lexer, Text *text) {
  for (bool slash = false;;) {
    int32_t c = lexer->lookahead;
    if (is_blank(c)) {
      advance(lexer);
    } else if (is_newline(c)) {
      text->new_line = true;
      advance(lexer);
    } else if (c == '/') {
      advance(lexer);
      if (lexer->lookahead == '/' && (!text->body || text->new_line)) {
        eat_line(lexer);
      } else {
        took(text, AFTER_SIGN);
        slash = true;
      }
    } else {
      text->new_line |= is_plain_line(c);
      return slash;
    }
  }
}

// Takes a token that has been read, and the gap behind it. Returns the first character of the next token.
static inline int32_t next_after(TSLexer *lexer, Text *text, Previous token) {
  took(text, token);
  return eat_gap(lexer, text) ? '/' : lexer->lookahead;
}

// The first character of a token, for one that may be a plain line.
static inline int32_t first_of(int32_t c) {
  return !is_plain_line(c) ? c : c == PLAIN_LABEL ? '^' : c & HAS_RESULTS ? '%' : 'X';
}

static inline void eat_value(TSLexer *lexer, Text *text) {
  eat_name(lexer);
  took(text, AFTER_VALUE);
}

static void open_bracket(Text *text, Bracket kind) {
  took(text, AFTER_OPENER);
  if (text->depth++ >= DEEPEST) return;
  text->brackets[text->depth - 1] = kind;
  text->angles += kind == ANGLE;
  text->braces += kind == CURLY;
}

static inline Bracket innermost(const Text *text) { return text->depth > DEEPEST ? ROUND : text->brackets[text->depth - 1]; }

static void close_innermost(Text *text) {
  Bracket kind = innermost(text);
  text->angles -= kind == ANGLE;
  text->braces -= kind == CURLY;
  if (--text->depth < text->body) text->body = 0;
}

// A `<` that is still open at another closer was a comparison, and so is a `>` that closes none.
static void close_bracket(Text *text, Bracket kind) {
  if (text->depth > DEEPEST) kind = ROUND;
  while (kind != ANGLE && text->depth && innermost(text) != kind && innermost(text) != CURLY)
    close_innermost(text);
  bool closes = text->depth && innermost(text) == kind;
  if (closes) close_innermost(text);
  took(text, closes || kind != ANGLE ? AFTER_CLOSER : AFTER_SIGN);
}

// Each `starts` function is called at a token that may start a statement, and reads on until that shows. It consumes no
// bracket, unless it says so.

// `%a, %b:2 = name`
static bool results_start(TSLexer *lexer, Text *text) {
  bool at_line = text->new_line, outside = !text->depth;
  bool is_likely = outside && !awaits_more(text->previous) && (text->complete || (at_line && text->previous != AFTER_NAME));
  for (;;) {
    eat_name(lexer);
    int32_t c = next_after(lexer, text, AFTER_VALUE);
    if (c == ':') {
      advance(lexer);
      bool is_count = is_digit(next_after(lexer, text, AFTER_SIGN));
      text->complete |= outside && !is_count;
      if (!is_count) return false;
      while (is_digit(lexer->lookahead)) advance(lexer);
      c = next_after(lexer, text, AFTER_VALUE);
    }
    if (c == '=') break;
    if (c != ',') return false;
    advance(lexer);
    // Operands that end their line with a comma are half typed.
    c = next_after(lexer, text, AFTER_COMMA);
    if (text->new_line && !at_line && !text->complete) return false;
    if (c != '%') return is_plain_op(c) && c & HAS_RESULTS;
  }
  advance(lexer);
  int32_t c = next_after(lexer, text, AFTER_SIGN);
  if (is_plain_op(c) && !(c & HAS_RESULTS)) return true;
  if (c == '"') {
    bool dotted = eat_string(lexer);
    return next_after(lexer, text, AFTER_VALUE) == '(' || (dotted && at_line) || is_likely;
  }
  if (!is_letter(c)) return is_likely && at_line && (text->complete || text->new_line) && (c != '%' || text->new_line);
  Word word = eat_word(lexer);
  took(text, AFTER_KEYWORD);
  return word.dotted || is_unprefixed_op(&word) || is_likely;
}

// The name of an op without results.
static bool word_starts(TSLexer *lexer, Text *text) {
  bool at_line = text->new_line, may_be_module = text->is_alias || text->previous == AFTER_CLOSER;
  bool is_likely = !text->depth && !awaits_more(text->previous) && (text->complete || at_line);
  Word word = eat_word(lexer);
  text->keyword_leads = at_line;
  if (!word.dotted && (word.text[0] == 'X' || !is_unprefixed_op(&word))) {
    took(text, AFTER_KEYWORD);
    return false;
  }
  bool is_path = lexer->lookahead == '-';
  int32_t c = first_of(next_after(lexer, text, AFTER_KEYWORD));
  if (c == '=' || c == ',' || c == '/' || is_path) return false;
  if (c == ':') {
    // `model.py:3:7` is a location, as `--mlir-pretty-debuginfo` prints it.
    advance(lexer);
    took(text, AFTER_SIGN);
    text->complete |= !text->depth;
    return is_likely && word.dotted && !is_digit(lexer->lookahead);
  }
  if (is(&word, "return")) return c != '}' || !text->braces;
  if (!word.dotted) return is_likely && (at_line ? c != '(' : c == '@' || (may_be_module && is(&word, "module")));
  return is_likely || c == '%' || c == '@' || is(&word, "func.func");
}

// `"name"(%operands)`. It may consume the parenthesis.
static bool string_starts(TSLexer *lexer, Text *text) {
  bool follows_name = text->previous == AFTER_NAME, at_line = text->new_line;
  bool is_likely = !text->depth && !awaits_more(text->previous) && (text->complete || at_line);
  bool follows_lead = text->previous == AFTER_KEYWORD && text->keyword_leads && !at_line;
  bool dotted = eat_string(lexer);
  if (next_after(lexer, text, AFTER_VALUE) != '(' || !is_likely || (follows_lead && !dotted)) return false;
  if (follows_name && (text->has_results || !dotted)) return false;
  advance(lexer);
  open_bracket(text, ROUND);
  int32_t c = next_after(lexer, text, AFTER_OPENER);
  return c == '%' || c == ')' || (at_line && (text->new_line || at_end(lexer)));
}

// `#name =`, which is a key where a bracket or a comma leads it.
static bool alias_starts(TSLexer *lexer, Text *text) {
  Previous previous = text->previous;
  bool is_key = text->depth && (previous == AFTER_OPENER || previous == AFTER_COMMA);
  bool is_type = !text->is_alias && previous == AFTER_SIGN && lexer->lookahead == '!';
  bool may_start = text->new_line ? !is_key && !is_type
                                  : !text->depth && !awaits_more(previous) && (text->is_alias || previous == AFTER_CLOSER);
  eat_name(lexer);
  if (lexer->lookahead == '<') {
    advance(lexer);
    open_bracket(text, ANGLE);
    if (!text->body) text->body = text->depth;
    return false;
  }
  took(text, AFTER_VALUE);
  return may_start && next_after(lexer, text, AFTER_VALUE) == '=';
}

// `^name(arguments):`, which differs from a successor by its colon. It may consume the arguments.
static bool label_starts(TSLexer *lexer, Text *text) {
  bool follows_word = text->previous == AFTER_NAME || text->previous == AFTER_KEYWORD;
  bool at_line = text->new_line;
  // Within brackets, only a bracket that is never closed puts a label behind a closer or a value.
  bool is_led = awaits_more(text->previous) || text->previous == AFTER_OPENER;
  bool may_start = !is_led && !(text->depth && follows_word);
  if (may_start && at_line && (text->complete || !follows_word)) return true;
  eat_name(lexer);
  int32_t c = next_after(lexer, text, AFTER_VALUE);
  if (!may_start) return false;
  for (bool is_first = true; is_first ? c == '(' : text->depth; is_first = false) {
    if (at_end(lexer) || is_plain_line(c) || (!text->angles && (c == '=' || c == '{' || c == '}'))) return at_line;
    c = lexer->lookahead;
    // An op within a type shows that the type is not closed. A window may end there.
    bool may_be_op = text->angles && text->new_line;
    if (may_be_op && c == '%') return at_line;
    if (c == '"') may_be_op &= eat_string(lexer);
    else advance(lexer);
    if (may_be_op && c == '"' && lexer->lookahead == '(') return at_line;
    if (c == '(' || c == '<') open_bracket(text, c == '(' ? ROUND : ANGLE);
    else if (c == ')' || c == '>') close_bracket(text, c == ')' ? ROUND : ANGLE);
    else if (c == '-') eat(lexer, '>');
    c = next_after(lexer, text, AFTER_CLOSER);
  }
  if (c != ':') return false;
  advance(lexer);
  c = next_after(lexer, text, AFTER_SIGN);
  text->complete = true;
  if (c == '(' || c == '!') return false;
  if (!is_letter(c) || at_line || !follows_word) return true;
  Word word = eat_word(lexer);
  took(text, AFTER_KEYWORD);
  return word.dotted || is_unprefixed_op(&word);
}

// Just behind a `{`: whether ops follow, not attributes. `{}` stays in the op's text.
static bool region_starts(TSLexer *lexer, Text *text) {
  bool is_listed = text->depth == 1 && (text->previous == AFTER_OPENER || text->previous == AFTER_COMMA);
  bool is_likely = !text->angles && !text->braces && (!text->depth || is_listed);
  bool is_operand = is_listed && text->previous == AFTER_OPENER;
  open_bracket(text, CURLY);
  int32_t c = next_after(lexer, text, AFTER_OPENER);
  bool at_line = text->new_line;
  if (at_end(lexer) || c == '^' || is_plain_line(c)) return true;
  if (c == '%') {
    Text inside = {.previous = AFTER_VALUE, .new_line = at_line, .complete = true};
    if (results_start(lexer, &inside)) return true;
    took(text, inside.previous);
    text->new_line = inside.new_line;
    return is_likely && at_line && inside.previous == AFTER_VALUE && (lexer->lookahead != '}' || inside.new_line);
  }
  if (c == '#' || c == '!') return is_likely && (at_line || is_operand);
  bool dotted = false;
  if (c == '"') {
    dotted = eat_string(lexer);
    c = next_after(lexer, text, AFTER_VALUE);
    if (c == '(') return is_likely || dotted;
    return is_likely && at_line && c != '=' && c != ',' && c != ':' && (c != '}' || dotted);
  }
  if (!is_letter(c)) return false;
  Word word = eat_word(lexer);
  dotted = word.dotted;
  c = first_of(next_after(lexer, text, AFTER_KEYWORD));
  if (c == '=' || c == ',') return false;
  if (is(&word, "return") || (dotted && (c == '%' || c == '@'))) return true;
  if (!is_likely) return false;
  if (c == ':') return dotted;
  if (c == '}') return at_line || (is_operand && dotted);
  return at_line || dotted || c == '%' || c == '@' || c == '"' || c == '{';
}

// Consumes an op's own text, up to its next region, the end of the region around it, or the next statement.
// Where it had to look ahead, the gap behind the last token is part of it.
// Returns whether a region follows.
static bool eat_operation_text(TSLexer *lexer, Text text) {
  for (;;) {
    int32_t c = lexer->lookahead;
    // Within brackets and on one line, only a brace or the end of the text ends a statement.
    bool is_marked = !text.depth || is_newline(c) || is_plain_line(c);
    if (is_marked) lexer->mark_end(lexer);
    if (eat_gap(lexer, &text)) is_marked = false;
    c = lexer->lookahead;
    bool may_start = !text.depth || text.new_line;
    if (!is_marked && (may_start || c == '}' || c == 0)) lexer->mark_end(lexer);
    may_start &= text.new_line || !awaits_more(text.previous);
    switch (c) {
    case '%':
      if (!may_start) eat_value(lexer, &text);
      else if (results_start(lexer, &text)) return false;
      break;
    case '"':
      if (string_starts(lexer, &text)) return false;
      break;
    case '#':
    case '!':
      if (alias_starts(lexer, &text)) return false;
      break;
    case '^':
      if (text.depth && !text.new_line) eat_value(lexer, &text);
      else if (label_starts(lexer, &text)) return false;
      break;
    case '@':
      eat_value(lexer, &text);
      if (lexer->lookahead == '"') eat_string(lexer);
      break;
    case '{':
      lexer->mark_end(lexer);
      advance(lexer);
      if (!text.body && eat(lexer, '-') && lexer->lookahead == '#') return false;
      if (region_starts(lexer, &text)) return true;
      break;
    case '}':
      if (!text.braces) return false;
      advance(lexer);
      close_bracket(&text, CURLY);
      break;
    case '(':
    case '[':
    case '<':
      advance(lexer);
      open_bracket(&text, c == '<' ? ANGLE : ROUND);
      break;
    case ')':
    case ']':
    case '>':
      advance(lexer);
      close_bracket(&text, c == '>' ? ANGLE : ROUND);
      break;
    case '-':
      advance(lexer);
      text.complete |= eat(lexer, '>') && !text.depth;
      took(&text, AFTER_SIGN);
      break;
    case ':':
    case '=':
    case ',':
      advance(lexer);
      text.complete |= c == ':' && !text.depth;
      took(&text, c == ',' ? AFTER_COMMA : AFTER_SIGN);
      break;
    default:
      if (at_end(lexer) || is_plain_line(c)) return false;
      if (may_start && is_letter(c)) {
        if (word_starts(lexer, &text)) return false;
        break;
      }
      advance(lexer);
      while (is_word(c) && is_word(lexer->lookahead)) advance(lexer);
      took(&text, is_letter(c) ? AFTER_KEYWORD : AFTER_VALUE);
    }
  }
}

// `^name(arguments):`, or as much of it as there is before the next op.
static void eat_label(TSLexer *lexer) {
  eat_name(lexer);
  for (unsigned depth = 0;;) {
    lexer->mark_end(lexer);
    bool new_line = eat_trivia(lexer, false);
    int32_t c = lexer->lookahead;
    if (at_end(lexer) || is_plain_line(c) || (depth == 0 && c != '(' && c != ':') || (new_line && c == '}')) return;
    if (new_line && (c == '%' || c == '#' || c == '!' || is_letter(c))) {
      if (statement_start(lexer) == FIRM_START) return;
      continue;
    }
    if (c == '"') eat_string(lexer);
    else advance(lexer);
    depth += (c == '(') - (c == ')');
    if (c == ':' && depth == 0) {
      lexer->mark_end(lexer);
      return;
    }
  }
}

// `{-# ... #-}`, which holds `dialect_resources`.
static void eat_metadata(TSLexer *lexer) {
  for (;;) {
    lexer->mark_end(lexer);
    bool new_line = eat_trivia(lexer, false);
    int32_t c = lexer->lookahead;
    if (at_end(lexer) || is_plain_line(c)) return;
    if (c == '#') {
      advance(lexer);
      if (eat(lexer, '-') && eat(lexer, '}')) {
        lexer->mark_end(lexer);
        return;
      }
      while (is_word(lexer->lookahead) || lexer->lookahead == '-') advance(lexer);
      eat_blanks(lexer);
      if (new_line && lexer->lookahead == '=') return;
    } else if (new_line && (c == '%' || c == '!' || is_letter(c))) {
      if (statement_start(lexer) == FIRM_START) return;
    } else if (c == '"') {
      eat_string(lexer);
    } else {
      advance(lexer);
    }
  }
}

// An op from its plain line on.
static bool plain_op(TSLexer *lexer) {
  int32_t c = lexer->lookahead;
  Previous previous = c & ENDS_IN_CLOSER ? AFTER_CLOSER : c & ENDS_IN_KEYWORD ? AFTER_KEYWORD : AFTER_VALUE;
  advance(lexer);
  lexer->mark_end(lexer);
  if (is_plain_line(lexer->lookahead)) return found(lexer, OPERATION_LINE);
  Text text = {.previous = previous, .complete = c & IS_COMPLETE, .has_results = c & HAS_RESULTS};
  return found(lexer, eat_operation_text(lexer, text) ? LINE_BEFORE_REGION : OPERATION_LINE);
}

// `%a, %b:2 =`. Without its `=`, the text stands in the place of an op's name.
static bool results(TSLexer *lexer) {
  Text text = {0};
  for (;;) {
    eat_name(lexer);
    lexer->mark_end(lexer);
    int32_t c = next_after(lexer, &text, AFTER_VALUE);
    if (c == ':') {
      advance(lexer);
      if (!is_digit(next_after(lexer, &text, AFTER_SIGN))) break;
      while (is_digit(lexer->lookahead)) advance(lexer);
      c = next_after(lexer, &text, AFTER_VALUE);
    }
    if (c != '=' && c != ',') break;
    advance(lexer);
    lexer->mark_end(lexer);
    bool is_last = c == '=';
    c = next_after(lexer, &text, AFTER_COMMA);
    // The line has the rest of the results, or else the op's name.
    if (is_plain_op(c) && is_last != (c & HAS_RESULTS)) return plain_op(lexer);
    if (is_last) return found(lexer, RESULTS);
    if (c != '%') break;
  }
  return found(lexer, OPERATION_NAME);
}

// The name behind `results`. It is empty while the op is half typed.
static bool name_after_results(TSLexer *lexer) {
  Text text = {0};
  lexer->mark_end(lexer);
  int32_t c = next_after(lexer, &text, AFTER_SIGN);
  if (c == '"') {
    eat_string(lexer);
    lexer->mark_end(lexer);
  } else if (is_letter(c)) {
    Word word = eat_word(lexer);
    if (!text.new_line || !(is(&word, "return") || is(&word, "func.func"))) lexer->mark_end(lexer);
  }
  return found(lexer, OPERATION_NAME);
}

// Returns false behind a lone slash.
static bool skip_to_statement(TSLexer *lexer) {
  for (;;) {
    while (is_blank(lexer->lookahead) || is_newline(lexer->lookahead)) lexer->advance(lexer, true);
    if (lexer->lookahead != '/') return true;
    advance(lexer);
    if (lexer->lookahead != '/') return false;
    while (!at_line_end(lexer)) lexer->advance(lexer, true);
  }
}

enum { LEAD_NAME, LEAD_RESULTS, LEAD_REGION };

typedef struct {
  // What leads the text ahead.
  uint8_t lead;
} Scanner;

static bool scan_outline(Scanner *scanner, TSLexer *lexer, const bool *valid) {
  if (valid[OPERATION_TEXT]) {
    bool after_region = scanner->lead == LEAD_REGION;
    Text text = {.previous = after_region ? AFTER_CLOSER : AFTER_NAME, .complete = after_region};
    text.has_results = scanner->lead == LEAD_RESULTS;
    eat_operation_text(lexer, text);
    scanner->lead = LEAD_NAME;
    return found(lexer, OPERATION_TEXT);
  }
  if (!valid[RESULTS] && valid[REGION_OPEN]) return skip_to_statement(lexer) && eat(lexer, '{') && found(lexer, REGION_OPEN);
  if (!valid[RESULTS]) {
    scanner->lead = LEAD_RESULTS;
    return valid[OPERATION_NAME] && name_after_results(lexer);
  }

  if (!skip_to_statement(lexer)) return stray(lexer);
  int32_t c = lexer->lookahead;
  if (at_end(lexer)) return found(lexer, END_OF_OUTLINE);
  if (is_plain_op(c)) return plain_op(lexer);
  if (c == PLAIN_LABEL) {
    advance(lexer);
    lexer->mark_end(lexer);
    return found(lexer, LABEL_TEXT);
  }
  if (c == '%') return results(lexer);
  if (c == '^') {
    eat_label(lexer);
    return found(lexer, LABEL_TEXT);
  }
  if (c == '"' || is_letter(c)) {
    if (c == '"') eat_string(lexer);
    else eat_word(lexer);
    return found(lexer, OPERATION_NAME);
  }
  if (c == '#' || c == '!') {
    Text text = {.complete = true, .is_alias = true};
    eat_name(lexer);
    lexer->mark_end(lexer);
    // An op that we do not know may list attributes between braces, each with regions of its own.
    if (next_after(lexer, &text, AFTER_VALUE) != '=') return found(lexer, OPERATION_NAME);
    eat_operation_text(lexer, text);
    return found(lexer, ALIAS_TEXT);
  }
  advance(lexer);
  if (c == '}') {
    scanner->lead = LEAD_REGION;
    return found(lexer, REGION_CLOSE);
  }
  if (c == '{' && lexer->lookahead == '-') {
    eat_metadata(lexer);
    return found(lexer, METADATA_TEXT);
  }
  return c == '{' && valid[REGION_OPEN] ? found(lexer, REGION_OPEN) : stray(lexer);
}
