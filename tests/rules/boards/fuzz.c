/* A libFuzzer harness for the compiled board. `.ci/board SECONDS` builds and runs it.
 *
 * An input's first line chooses a position and plays a game from it, a byte for each move. The rest is an engine's
 * output. Beside the faults that the sanitizers find, it is a fault if a legal move leads to a position that cannot be
 * played, if its coordinates or its SAN are not read back as the same move, or if a proof that no mate follows fails a
 * move later.
 */
#include <assert.h>
#include <string.h>

#include "board.h"

enum { MOST_PLIES = 160, SEARCH_MOVES = 100 };

/* Take the next byte, or zero when there are no more. */
static unsigned take(Text *bytes) { return bytes->start < bytes->end ? (unsigned char)*bytes->start++ : 0; }

static Position first_position(Text *bytes) {
    Position p = {
        {0x00ff00000000ff00, 0x4200000000000042, 0x2400000000000024, 0x8100000000000081, 0x0800000000000008,
         0x1000000000000010},
        {0xffff000000000000, 0xffff}, 0x8100000000000081, 0, WHITE, 0, 1, false,
    };
    unsigned flags = take(bytes);
    p.chess960 = flags & 1;
    if (flags < 128) return p;
    /* A composed position is the usual one with some squares changed. It may be nonsense, which must be refused. */
    p.turn = flags >> 1 & 1;
    p.halfmove_clock = (int)take(bytes);
    p.en_passant = flags & 4 ? (Square)1 << take(bytes) % 64 : 0;
    for (unsigned changes = take(bytes) % 64; changes; changes--) {
        Square square = (Square)1 << take(bytes) % 64;
        unsigned piece = take(bytes);
        for (int kind = PAWN; kind <= KING; kind++) p.pieces[kind] &= ~square;
        p.colors[BLACK] &= ~square;
        p.colors[WHITE] &= ~square;
        p.castling = piece >= 224 ? p.castling | square : p.castling & ~square;
        if (piece % 8 > KING) continue;
        p.pieces[piece % 8] |= square;
        p.colors[piece >> 3 & 1] |= square;
    }
    return p;
}

static Position play(const Position *p, Move move, char *coordinates) {
    char san[MOVE_TEXT_SIZE];
    Move read;
    write_san(p, move, san);
    write_coordinates(p, move, coordinates);
    assert(read_coordinates(p, (Text){coordinates, coordinates + strlen(coordinates)}, &read));
    assert(read.from == move.from && read.to == move.to && read.promotion == move.promotion);
    assert(read_san(p, (Text){san, san + strlen(san)}, &read));
    assert(move_code(p, read) == move_code(p, move));
    Position next = after(p, move);
    assert(is_playable(&next));
    return next;
}

/* Python decodes a report's texts without a check, so they must lie within the line, and be plain ASCII. */
static void read_reports(Text output) {
    while (output.start < output.end) {
        Report report;
        Text line = last_line(&output);
        if (!read_report(line, &report)) continue;
        assert(line.start <= report.pv.start && report.pv.start <= report.pv.end && report.pv.end <= line.end);
        for (const char *c = report.pv.start; c < report.pv.end; c++) assert(*c >= ' ' && *c <= '~');
    }
}

static bool is_proved_dead(const Position *p) {
    Visit table[SEARCH_MOVES + 1];
    memset(table, 0, sizeof table);
    return never_mates(p, SEARCH_MOVES, MOST_MOVES, table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Position positions[MOST_PLIES];
    static Move moves[MOST_MOVES];
    const char *start = (const char *)data, *line_end = size ? memchr(start, '\n', size) : NULL;
    if (!line_end) return 0;
    Text choices = {start, line_end}, output = {line_end + 1, start + size};
    read_reports(output);
    History game = {positions, 0};
    Position p = first_position(&choices);
    char played[MOVE_TEXT_SIZE], fen[FEN_SIZE];
    if (!is_playable(&p)) return 0;
    do {
        int count = legal_moves(&p, moves, MOST_MOVES);
        assert(count < MOST_MOVES);
        if (!count) break;
        positions[game.count++] = p;
        p = play(&p, moves[take(&choices) % (unsigned)count], played);
    } while (choices.start < choices.end && game.count < MOST_PLIES);
    write_fen(&p, legal_en_passant(&p), fen);
    ending(&p);
    if (read_san(&p, output, moves)) assert(is_legal(&p, moves[0]));
    count_in(game, &p);
    bool dead = is_proved_dead(&p);
    assert(!dead || ending(&p) != CHECKMATE);
    if (game.count) {
        assert(dead || !is_proved_dead(&positions[game.count - 1]));
        is_surely_sound(game, output, played, size & 1);
        walk_variation(game, output);
    }
    return 0;
}
