/* Reading words from a Text, for variations.c and reports.c. */
#ifndef ARBITER_TEXT_H
#define ARBITER_TEXT_H

#include <string.h>

#include "board.h"

static inline bool starts_with(Text text, const char *prefix) {
    size_t length = strlen(prefix);
    return (size_t)(text.end - text.start) >= length && !memcmp(text.start, prefix, length);
}

/* Cut off and return the next piece that is not empty. At the end of the text, the piece is empty. */
static inline Text next_piece(Text *text, char separator) {
    while (text->start < text->end && *text->start == separator) text->start++;
    const char *found = memchr(text->start, separator, (size_t)(text->end - text->start));
    Text piece = {text->start, found ? found : text->end};
    text->start = piece.end;
    return piece;
}

static inline bool is_word(Text word, const char *wanted) {
    return (size_t)(word.end - word.start) == strlen(wanted) && starts_with(word, wanted);
}

static inline bool is_number(Text word) {
    if (starts_with(word, "-")) word.start++;
    for (const char *c = word.start; c < word.end; c++)
        if (*c < '0' || *c > '9') return false;
    return word.start < word.end;
}

#endif
