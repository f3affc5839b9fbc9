/* Reads the `info` lines that end a search, straight from the bytes that the engine wrote.
 *
 * It knows only the usual kind of line: a report on the best line of play, with a depth and a score. The invariant is
 * that it reads such a line just as protocol/uci/info.py does, and refuses every other, which is then left to Python.
 */
#include "board.h"
#include "text.h"

enum { MOST_DIGITS = 18 };

static const char *const COUNTER_WORDS[COUNTERS] = {"depth", "seldepth", "nodes", "nps", "time", "hashfull", "tbhits"};

/* Cut off and return the last line of a text that is not empty, without its line end. */
Text last_line(Text *output) {
    Text line = *output;
    if (line.end[-1] == '\n') line.end--;
    for (line.start = line.end; line.start > output->start && line.start[-1] != '\n';) line.start--;
    output->end = line.start;
    if (line.start < line.end && line.end[-1] == '\r') line.end--;
    return line;
}

static bool read_number(Text *line, long long *number) {
    Text word = next_piece(line, ' ');
    if (!is_number(word) || word.end - word.start > MOST_DIGITS) return false;
    bool negative = *word.start == '-';
    long long size = 0;
    for (const char *c = word.start + negative; c < word.end; c++) size = 10 * size + (*c - '0');
    *number = negative ? -size : size;
    return true;
}

/* The variation must end the line, and have one blank between its moves. */
static bool read_variation(Text line, Text *pv) {
    Text move = *pv = next_piece(&line, ' ');
    while (move.start < move.end) {
        if (!is_coordinates(move) || move.start - pv->end > 1) return false;
        pv->end = move.end;
        move = next_piece(&line, ' ');
    }
    return true;
}

/* Read the field that a word begins, and return whether it is a usual one. */
static bool read_field(Text word, Text *line, Report *report) {
    long long number;
    for (int counter = 0; counter < COUNTERS; counter++) {
        if (*word.start != *COUNTER_WORDS[counter] || !is_word(word, COUNTER_WORDS[counter])) continue;
        return read_number(line, &report->counters[counter]) && report->counters[counter] >= 0;
    }
    if (is_word(word, "cp") || is_word(word, "mate")) {
        report->unit = *word.start == 'c' ? CENTIPAWNS : MOVES_TO_MATE;
        return read_number(line, &report->score);
    }
    if (is_word(word, "lowerbound") || is_word(word, "upperbound")) {
        report->bound = word;
        return true;
    }
    if (is_word(word, "multipv")) return read_number(line, &number) && number == 1;
    if (is_word(word, "wdl"))
        return read_number(line, &number) && read_number(line, &number) && read_number(line, &number);
    return is_word(word, "score");
}

/* Return whether a line is a usual report, and if so, fill `report` in. */
bool read_report(Text line, Report *report) {
    if (!starts_with(line, "info ")) return false;
    next_piece(&line, ' ');
    report->unit = NO_SCORE;
    report->pv = report->bound = (Text){line.start, line.start};
    for (int counter = 0; counter < COUNTERS; counter++) report->counters[counter] = NOT_GIVEN;
    for (Text word = next_piece(&line, ' '); word.start < word.end; word = next_piece(&line, ' ')) {
        if (is_word(word, "pv")) {
            if (!read_variation(line, &report->pv)) return false;
            break;
        }
        if (!read_field(word, &line, report)) return false;
    }
    return report->unit != NO_SCORE && report->counters[DEPTH] > 0;
}
