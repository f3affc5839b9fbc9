/* Checks the principal variations of a search, straight from the bytes that the engine wrote.
 *
 * Nearly every search is sound, so is_surely_sound() only has to recognise the usual ones. The invariant is that it
 * says true only where play/pv_check.py would warn of nothing. At a fault, or at a line of unusual form, it says false,
 * and pv_check.py then reads the lines and words the warnings.
 */
#include <string.h>

#include "board.h"

enum { FIFTY_MOVES = 100 }; /* In plies. */

static bool starts_with(Text text, const char *prefix) {
    size_t length = strlen(prefix);
    return (size_t)(text.end - text.start) >= length && !memcmp(text.start, prefix, length);
}

/* Return whether the text holds a phrase, and if so, cut off all up to the end of its first occurrence. */
static inline bool skip_past(Text *text, const char *phrase) {
    for (Text rest = *text; rest.start < rest.end; rest.start++) {
        if (*rest.start == *phrase && starts_with(rest, phrase)) {
            text->start = rest.start + strlen(phrase);
            return true;
        }
    }
    return false;
}

static inline bool contains(Text text, const char *phrase) { return skip_past(&text, phrase); }

/* Cut off and return the next piece that is not empty. At the end of the text, the piece is empty. */
static Text next_piece(Text *text, char separator) {
    while (text->start < text->end && *text->start == separator) text->start++;
    const char *found = memchr(text->start, separator, (size_t)(text->end - text->start));
    Text piece = {text->start, found ? found : text->end};
    text->start = piece.end;
    return piece;
}

static bool is_word(Text word, const char *wanted) {
    return (size_t)(word.end - word.start) == strlen(wanted) && starts_with(word, wanted);
}

/* The draw at which a game would have ended. Engines may search on with bare kings, so there only fifty moves count. */
static Fault draw(History game, History line, const Position *p) {
    if (p->halfmove_clock >= FIFTY_MOVES) return AFTER_FIFTY_MOVES;
    bool repeated = count_in(game, p) + count_in(line, p) >= 3;
    return repeated && !has_insufficient_material(p) ? AFTER_REPETITION : SOUND;
}

static Fault why_no_move(const Position *p, Fault drawn) {
    Ending end = ending(p);
    if (end == CHECKMATE) return AFTER_CHECKMATE;
    if (end == STALEMATE) return AFTER_STALEMATE;
    return drawn == SOUND ? ILLEGAL : drawn;
}

/* Play words from the last position of a game, up to the first fault or the first word that is not in coordinates. */
Walk walk_variation(History game, Text words) {
    /* The line keeps its positions since the last capture or pawn move. The fifty moves end it before it overflows. */
    Position positions[FIFTY_MOVES + 1];
    History line = {positions, 0};
    Walk walk = {SOUND, 0, game.positions[game.count - 1]};
    for (Text word; is_coordinates(word = next_piece(&words, ' ')); walk.plies++) {
        Move move;
        Fault drawn = draw(game, line, &walk.last);
        if (!read_coordinates(&walk.last, word, &move))
            walk.fault = why_no_move(&walk.last, drawn);
        else if (walk.plies) /* The engine was asked for a first move, even if a draw could have been claimed. */
            walk.fault = drawn;
        if (walk.fault != SOUND) break;
        walk.last = after(&walk.last, move);
        if (walk.last.halfmove_clock == 0) game.count = line.count = 0;
        positions[line.count++] = walk.last;
    }
    return walk;
}

/* Python splits words at more characters than the blank, so it must read any line that is not printable ASCII. */
static bool is_printable(Text line) {
    bool printable = true;
    for (const char *c = line.start; c < line.end; c++) printable &= *c >= ' ' && *c <= '~';
    return printable;
}

static bool is_number(Text word) {
    if (starts_with(word, "-")) word.start++;
    for (const char *c = word.start; c < word.end; c++)
        if (*c < '0' || *c > '9') return false;
    return word.start < word.end;
}

/* Whether the best line's last report has a score that can be read, and a variation that begins with the move played.
 * The variation of a lower or upper bound is unfinished, so the engine is then free to play another move. */
static bool explains_move(Text line, const char *played) {
    Text score = line, variation = line;
    skip_past(&score, " score ");
    Text unit = next_piece(&score, ' '), value = next_piece(&score, ' ');
    if (!(is_word(unit, "cp") || is_word(unit, "mate")) || !is_number(value)) return false;
    return !skip_past(&variation, " pv ") || is_word(next_piece(&variation, ' '), played) || contains(line, "erbound");
}

/* Whether a search's output has no fault. The game ends with the position that was searched. */
bool is_surely_sound(History game, Text output, const char *played, bool check_mates) {
    Text best = {NULL, NULL};
    while (output.start < output.end) {
        Text line = next_piece(&output, '\n');
        if (line.start < line.end && line.end[-1] == '\r') line.end--;
        if (!contains(line, " score ") || contains(line, "info string")) continue;
        if (!starts_with(line, "info ") || !is_printable(line)) return false;
        if (check_mates && contains(line, " mate ")) return false; /* Mates are rare, so Python counts their moves. */
        Text variation = line, rest = line;
        if (skip_past(&variation, " pv ") && walk_variation(game, variation).fault != SOUND) return false;
        if (skip_past(&rest, " multipv ")) {
            const char *start = rest.start;
            Text number = next_piece(&rest, ' ');
            if (number.start != start || !is_number(number) || contains(rest, " multipv ")) return false;
            if (!is_word(number, "1")) continue;
        }
        best = line;
    }
    return best.start && explains_move(best, played);
}
