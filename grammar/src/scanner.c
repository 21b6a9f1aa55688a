// Finds where ops and regions start: outline.h for the analysis, tree.h for editors, and here what they share.
//
// A "firm" start is one that a line shows by itself, whatever brackets are open before it. That confines a
// half-typed op to its own lines.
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
  OPERATION_LINE,
  LINE_BEFORE_REGION,
  END_OF_OUTLINE,
};

typedef enum {
  NO_START,
  LINE_START,  // starts an op only as the first thing on its line, outside brackets
  LOOSE_START, // also in the middle of a line, once the op before it is complete
  FIRM_START,
} Start;

// The analysis shows a line end and all of a plain line behind it as one character: see `plain_line.rs`.
enum {
  PLAIN_OP = 0x200000,
  PLAIN_LABEL = PLAIN_OP + 16,
  HAS_RESULTS = 1,
  IS_COMPLETE = 2,
  ENDS_IN_CLOSER = 4,
  ENDS_IN_KEYWORD = 8,
};

static inline bool is_plain_line(int32_t c) { return c >= PLAIN_OP; }
static inline bool is_plain_op(int32_t c) { return c >= PLAIN_OP && c < PLAIN_LABEL; }
static inline void advance(TSLexer *lexer) { lexer->advance(lexer, false); }
static inline bool at_end(TSLexer *lexer) { return lexer->lookahead == 0 && lexer->eof(lexer); }
static inline bool is_newline(int32_t c) { return c == '\n' || c == '\r'; }
static inline bool is_blank(int32_t c) { return c == ' ' || c == '\t' || c == 0xFEFF; }
static inline bool is_letter(int32_t c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
static inline bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }
static inline bool is_word(int32_t c) { return is_letter(c) || is_digit(c) || c == '$' || c == '.'; }
static inline bool at_line_end(TSLexer *lexer) {
  return is_newline(lexer->lookahead) || is_plain_line(lexer->lookahead) || at_end(lexer);
}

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

#include "outline.h"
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
