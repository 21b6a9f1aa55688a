// Finds where ops and regions start. Newlines mean nothing to MLIR, so this looks ahead for the start of an op.
//
// A "firm" start is one that a line shows by itself, whatever brackets are open before it. That confines a
// half-typed op to its own lines, and lets the analysis cut a file into windows there.
#include <stdbool.h>
#include <string.h>

#include "tree_sitter/parser.h"

enum Token {
  RESULTS,
  OPERATION_NAME,
  OPERATION_TEXT,
  REGION_OPEN,
  REGION_CLOSE,
  LABEL_TEXT,
  ALIAS_TEXT,
  METADATA_TEXT,
  STRAY_TEXT,
  END_OF_OUTLINE,
};

typedef enum {
  NO_START,
  LINE_START,  // starts an op only as the first thing on its line, outside brackets
  LOOSE_START, // also in the middle of a line, once the op before it is complete
  FIRM_START,
} Start;

static inline void advance(TSLexer *lexer) { lexer->advance(lexer, false); }
static inline bool at_end(TSLexer *lexer) { return lexer->lookahead == 0 && lexer->eof(lexer); }
static inline bool is_newline(int32_t c) { return c == '\n' || c == '\r'; }
static inline bool is_blank(int32_t c) { return c == ' ' || c == '\t' || c == 0xFEFF; }
static inline bool is_letter(int32_t c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
static inline bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }
static inline bool is_word(int32_t c) { return is_letter(c) || is_digit(c) || c == '$' || c == '.'; }
static inline bool at_line_end(TSLexer *lexer) { return is_newline(lexer->lookahead) || at_end(lexer); }

static inline bool eat(TSLexer *lexer, int32_t c) {
  if (lexer->lookahead != c) return false;
  advance(lexer);
  return true;
}

static void eat_blanks(TSLexer *lexer) {
  while (is_blank(lexer->lookahead)) advance(lexer);
}

static void eat_line(TSLexer *lexer) {
  while (!at_line_end(lexer)) advance(lexer);
}

// A sigil and the name behind it.
static void eat_name(TSLexer *lexer) {
  advance(lexer);
  while (is_word(lexer->lookahead) || lexer->lookahead == '-') advance(lexer);
}

// An unclosed string ends with its line. Returns whether it holds a dot.
static bool eat_string(TSLexer *lexer) {
  bool dotted = false;
  advance(lexer);
  while (!at_line_end(lexer) && !eat(lexer, '"')) {
    dotted |= lexer->lookahead == '.';
    if (!eat(lexer, '\\') || !at_line_end(lexer)) advance(lexer);
  }
  return dotted;
}

typedef struct {
  char text[32];
  bool dotted;
} Word;

static Word eat_word(TSLexer *lexer) {
  Word word = {{0}, false};
  for (unsigned length = 0; is_word(lexer->lookahead); advance(lexer)) {
    word.dotted |= lexer->lookahead == '.';
    if (length < sizeof word.text - 1) word.text[length++] = (char)lexer->lookahead;
  }
  return word;
}

// `server/syntax/src/coarse.rs` lists each word that this is asked about.
static bool is(const Word *word, const char *text) { return strcmp(word->text, text) == 0; }

// Ops of the builtin and func dialects, which are written without their prefix.
static bool is_unprefixed_op(const Word *word) {
  return is(word, "return") || is(word, "call") || is(word, "module") || is(word, "call_indirect") ||
         is(word, "unrealized_conversion_cast");
}

// `%a, %b:2 =` on one line.
static bool eat_results(TSLexer *lexer) {
  while (lexer->lookahead == '%') {
    eat_name(lexer);
    eat_blanks(lexer);
    if (eat(lexer, ':')) {
      eat_blanks(lexer);
      if (!is_digit(lexer->lookahead)) return false;
      while (is_digit(lexer->lookahead)) advance(lexer);
      eat_blanks(lexer);
    }
    if (eat(lexer, '=')) return true;
    if (!eat(lexer, ',')) return false;
    eat_blanks(lexer);
  }
  return false;
}

static Start start_after_word(TSLexer *lexer, const Word *word) {
  eat_blanks(lexer);
  int32_t next = lexer->lookahead;
  if (next == '=' || next == ',') return NO_START;
  if (is(word, "return")) return FIRM_START;
  if (word->dotted) return next == '%' || next == '@' || is(word, "func.func") ? FIRM_START : LOOSE_START;
  return is_unprefixed_op(word) && next != '(' ? LINE_START : NO_START;
}

// Looks ahead for the start of a statement. Consumes no bracket and no newline.
static Start statement_start(TSLexer *lexer) {
  int32_t c = lexer->lookahead;
  if (c == '%') {
    if (!eat_results(lexer)) return NO_START;
    eat_blanks(lexer);
    if (lexer->lookahead == '"') return eat_string(lexer) ? FIRM_START : LINE_START;
    if (is_letter(lexer->lookahead)) {
      Word word = eat_word(lexer);
      return word.dotted || is_unprefixed_op(&word) ? FIRM_START : LINE_START;
    }
    return at_line_end(lexer) || lexer->lookahead == '/' ? LINE_START : NO_START;
  }
  if (c == '#' || c == '!') {
    eat_name(lexer);
    eat_blanks(lexer);
    return lexer->lookahead == '=' ? FIRM_START : NO_START;
  }
  if (c == '"') {
    bool dotted = eat_string(lexer);
    eat_blanks(lexer);
    return lexer->lookahead != '(' ? NO_START : dotted ? LOOSE_START : LINE_START;
  }
  Word word = eat_word(lexer);
  return start_after_word(lexer, &word);
}

// Consumes white space and comments. Returns whether a line ended.
static bool eat_trivia(TSLexer *lexer, bool skip) {
  bool new_line = false;
  for (;;) {
    if (is_blank(lexer->lookahead) || is_newline(lexer->lookahead)) {
      new_line |= is_newline(lexer->lookahead);
      lexer->advance(lexer, skip);
    } else if (lexer->lookahead == '/') {
      // A slash means nothing else between ops.
      while (!at_line_end(lexer)) lexer->advance(lexer, skip);
    } else {
      return new_line;
    }
  }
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

// Consumes an op's own text, up to its next region, the end of the region around it, or the next statement.
static void eat_operation_text(TSLexer *lexer, bool complete) {
  unsigned depth = 0, braces = 0;
  bool first_on_line = false;
  int32_t previous = 0;
  for (;;) {
    int32_t c = lexer->lookahead;
    // A new statement needs white space or a closing bracket before it, so only there is the end marked.
    if (is_blank(c) || is_newline(c) || c == '/' || previous == 0) {
      if (depth + braces == 0 || c != ' ') lexer->mark_end(lexer);
      while (is_blank(lexer->lookahead) || is_newline(lexer->lookahead) || lexer->lookahead == '/') {
        first_on_line |= is_newline(lexer->lookahead);
        if (!eat(lexer, '/')) advance(lexer);
        else if (lexer->lookahead == '/') eat_line(lexer);
        else first_on_line = false;
      }
      c = lexer->lookahead;
      bool outside = depth + braces == 0;
      bool awaits_more = previous == ',' || previous == ':' || previous == '=';
      if (c == '^' && outside && first_on_line && previous != ',') {
        if (label_follows(lexer, &depth)) return;
        previous = c;
        first_on_line = false;
        continue;
      }
      bool may_start = c == '%' || c == '"' || c == '#' || c == '!' || is_letter(c);
      if (may_start && (first_on_line || (outside && complete && !awaits_more))) {
        Start start = statement_start(lexer);
        if (first_on_line ? start == FIRM_START || (start != NO_START && outside && (c == '%' || !awaits_more))
                          : start >= LOOSE_START && c != '#' && c != '!')
          return;
        // The look-ahead took blanks too: what follows it is again a possible start.
        previous = 0;
        first_on_line = false;
        continue;
      }
      if (at_end(lexer)) {
        if (!first_on_line) lexer->mark_end(lexer);
        return;
      }
      if (c == '}' && braces == 0 && first_on_line) return;
    }
    first_on_line = false;
    switch (c) {
    case '"':
      eat_string(lexer);
      break;
    case '{':
      lexer->mark_end(lexer);
      advance(lexer);
      if (lexer->lookahead == '-' || opens_region(lexer)) return;
      braces++;
      break;
    case '}':
      if (braces == 0) {
        lexer->mark_end(lexer);
        return;
      }
      braces--;
      advance(lexer);
      break;
    case '(':
    case '[':
    case '<':
      depth++;
      advance(lexer);
      break;
    case '-':
      advance(lexer);
      eat(lexer, '>');
      break;
    case '>':
      advance(lexer);
      // `>=` compares, in an integer set.
      if (lexer->lookahead != '=' && depth) depth--;
      break;
    case ')':
    case ']':
      if (depth) depth--;
      advance(lexer);
      break;
    default:
      if (at_end(lexer)) {
        lexer->mark_end(lexer);
        return;
      }
      complete |= c == ':' && depth + braces == 0;
      advance(lexer);
      if (is_word(c))
        while (is_word(lexer->lookahead)) advance(lexer);
    }
    previous = c ? c : ' ';
  }
}

// `^name(arguments):`, or as much of it as there is before the next op.
static void eat_label(TSLexer *lexer) {
  eat_name(lexer);
  for (unsigned depth = 0;;) {
    lexer->mark_end(lexer);
    bool new_line = eat_trivia(lexer, false);
    int32_t c = lexer->lookahead;
    if (at_end(lexer) || (depth == 0 && c != '(' && c != ':') || (new_line && c == '}')) return;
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
    if (at_end(lexer)) return;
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

static bool found(TSLexer *lexer, enum Token token) {
  lexer->result_symbol = token;
  return true;
}

// Text that starts no statement, to the end of its line or to a brace that may close a region.
static bool stray(TSLexer *lexer) {
  for (unsigned braces = 0; !at_line_end(lexer) && (braces || lexer->lookahead != '}'); advance(lexer))
    braces += (lexer->lookahead == '{') - (lexer->lookahead == '}');
  lexer->mark_end(lexer);
  return found(lexer, STRAY_TEXT);
}

// The name behind `results`. It is empty while the op is half typed.
static bool name_after_results(TSLexer *lexer) {
  lexer->mark_end(lexer);
  bool new_line = eat_trivia(lexer, false);
  if (lexer->lookahead == '"') {
    eat_string(lexer);
    lexer->mark_end(lexer);
  } else if (is_letter(lexer->lookahead)) {
    Word word = eat_word(lexer);
    if (!new_line || !(is(&word, "return") || is(&word, "func.func"))) lexer->mark_end(lexer);
  }
  return found(lexer, OPERATION_NAME);
}

typedef struct {
  // The text ahead follows a region, so the op may end at once.
  bool after_region;
} Scanner;

static bool scan_outline(Scanner *scanner, TSLexer *lexer, const bool *valid) {
  if (valid[OPERATION_TEXT]) {
    eat_operation_text(lexer, scanner->after_region);
    scanner->after_region = false;
    return found(lexer, OPERATION_TEXT);
  }
  if (!valid[RESULTS]) return valid[OPERATION_NAME] && name_after_results(lexer);

  eat_trivia(lexer, true);
  int32_t c = lexer->lookahead;
  if (at_end(lexer)) return found(lexer, END_OF_OUTLINE);
  if (c == '%') return eat_results(lexer) ? found(lexer, RESULTS) : stray(lexer);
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
    if (statement_start(lexer) == NO_START) return stray(lexer);
    advance(lexer);
    eat_operation_text(lexer, false);
    return found(lexer, ALIAS_TEXT);
  }
  advance(lexer);
  if (c == '}') {
    scanner->after_region = true;
    return found(lexer, REGION_CLOSE);
  }
  if (c == '{' && lexer->lookahead == '-') {
    eat_metadata(lexer);
    return found(lexer, METADATA_TEXT);
  }
  return c == '{' && valid[REGION_OPEN] ? found(lexer, REGION_OPEN) : stray(lexer);
}

#include "tree.h"

void *tree_sitter_mlir_external_scanner_create(void) { return calloc(1, sizeof(Scanner)); }
void tree_sitter_mlir_external_scanner_destroy(void *scanner) { free(scanner); }

unsigned tree_sitter_mlir_external_scanner_serialize(void *scanner, char *buffer) {
  memcpy(buffer, scanner, sizeof(Scanner));
  return sizeof(Scanner);
}

void tree_sitter_mlir_external_scanner_deserialize(void *scanner, const char *buffer, unsigned length) {
  if (length) memcpy(scanner, buffer, sizeof(Scanner));
  else memset(scanner, 0, sizeof(Scanner));
}

bool tree_sitter_mlir_external_scanner_scan(void *scanner, TSLexer *lexer, const bool *valid) {
  return is_in_outline(valid) ? scan_outline(scanner, lexer, valid) : scan_tree(lexer, valid);
}
