/* Proves that neither side can mate, by visiting every position that can follow.
 *
 * It must give the same answers as dead_position/exhaustive_search.py, which explains the limits. Both count the moves
 * of each position once, so they must also agree on when two positions are the same.
 */
#include <string.h>

#include "board.h"

/* Drop an en passant square that no pawn attacks. A pinned pawn counts as attacking, as in the Python search. */
static Position comparable(Position p) {
    Squares beside = (p.en_passant & ~FILE_SQUARES(7)) << 1 | (p.en_passant & ~FILE_SQUARES(0)) >> 1;
    if (!((p.turn == WHITE ? beside >> 8 : beside << 8) & own(&p, PAWN))) p.en_passant = 0;
    return p;
}

static bool is_same(const Position *a, const Position *b) {
    return a->colors[WHITE] == b->colors[WHITE] && a->turn == b->turn && a->castling == b->castling &&
           a->en_passant == b->en_passant && !memcmp(a->pieces, b->pieces, sizeof a->pieces);
}

static uint32_t hash(const Position *p) {
    uint64_t mixed = p->colors[p->turn];
    for (int kind = PAWN; kind <= KING; kind++)
        mixed = (mixed ^ mixed >> 32 ^ p->pieces[kind]) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(mixed >> 32);
}

/* Put a position after the `count` that are in the table, unless it is among them, and return the new count. */
static int add(Visit *table, int size, int count, Position p) {
    Visit **link = &table[hash(&p) % (uint32_t)size].first;
    for (; *link; link = &(*link)->next)
        if (is_same(&(*link)->position, &p)) return count;
    *link = &table[count];
    table[count].position = p;
    return count + 1;
}

/* `table` is `most_moves + 1` zeroed entries. That is enough, as each position but the first takes a move to reach. */
bool never_mates(const Position *root, int most_moves, int most_choices, Visit *table) {
    Move moves[MOST_MOVES];
    int size = most_moves + 1, count = add(table, size, 0, comparable(*root));
    for (int visited = 0; visited < count; visited++) {
        const Position *p = &table[visited].position;
        if (has_insufficient_material(p)) continue;
        int choices = legal_moves(p, moves, MOST_MOVES);
        if (choices > most_choices || choices > most_moves || (!choices && in_check(p))) return false;
        most_moves -= choices;
        for (int i = 0; i < choices; i++) count = add(table, size, count, comparable(after(p, moves[i])));
    }
    return true;
}
