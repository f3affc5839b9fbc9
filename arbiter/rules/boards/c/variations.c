/* Checks the principal variations of a search, straight from the bytes that the engine wrote.
 *
 * Nearly every search is sound, so is_surely_sound() only has to recognise the usual ones. The invariant is that it
 * says true only where play/pv_check.py would warn of nothing. At a fault, or at a line of unusual form, it says false,
 * and pv_check.py then reads the lines and words the warnings.
 */
#include <string.h>

#include "board.h"
#include "text.h"

enum { FIFTY_MOVES = 100 }; /* In plies. */

/* Return whether the text holds a phrase, and if so, cut off all up to the end of its first occurrence. */
static inline bool skip_past(Text *text, const char *phrase) {
    /* Most phrases begin with a blank, of which a line is full. So this looks for their second character. */
    for (Text rest = *text; rest.end - rest.start > 1; rest.start++) {
        const char *second = memchr(rest.start + 1, phrase[1], (size_t)(rest.end - rest.start - 1));
        if (!second) break;
        rest.start = second - 1;
        if (starts_with(rest, phrase)) {
            text->start = rest.start + strlen(phrase);
            return true;
        }
    }
    return false;
}

static inline bool contains(Text text, const char *phrase) { return skip_past(&text, phrase); }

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
    unsigned char others = 0; /* With a byte, and no early exit, compilers test many characters at once. */
    for (const char *c = line.start; c < line.end; c++) others |= (unsigned char)(*c - ' ') > '~' - ' ';
    return !others;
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
