/* The rules: which moves are legal, what they do, and when the pieces end a game.
 *
 * A move is legal if its piece can reach the target, and its king is not attacked in the position after it. That one
 * test covers pins, checks and en passant. Attacks are found by shifting sets of squares, and need no tables, which an
 * engine's search would push out of the processor's caches anyway.
 */
#include <string.h>

#include "board.h"

#define BACK_RANKS (RANK_SQUARES(0) | RANK_SQUARES(7))
#define DARK_SQUARES UINT64_C(0xaa55aa55aa55aa55)

/* Move each square of a set by one file, one rank or both. Squares that would leave the board are dropped. */
static inline Squares step(Squares set, int files, int ranks) {
    if (files) set = files > 0 ? (set & ~FILE_SQUARES(7)) << 1 : (set & ~FILE_SQUARES(0)) >> 1;
    return ranks > 0 ? set << 8 : ranks < 0 ? set >> 8 : set;
}

static inline Squares forward(Squares set, int color) { return step(set, 0, color == WHITE ? 1 : -1); }
static inline Squares sideways(Squares set) { return step(set, 1, 0) | step(set, -1, 0); }
static inline bool is_one_square(Squares set) { return set && set == lowest(set); }

/* The squares in one direction, up to and including the first that is not empty. */
static inline Squares ray(Square from, Squares empty, int files, int ranks) {
    Squares reached = 0;
    for (; from; from &= empty) {
        from = step(from, files, ranks);
        reached |= from;
    }
    return reached;
}

static Squares straight_attacks(Square from, Squares empty) {
    return ray(from, empty, 1, 0) | ray(from, empty, -1, 0) | ray(from, empty, 0, 1) | ray(from, empty, 0, -1);
}

static Squares diagonal_attacks(Square from, Squares empty) {
    return ray(from, empty, 1, 1) | ray(from, empty, -1, 1) | ray(from, empty, 1, -1) | ray(from, empty, -1, -1);
}

static Squares knight_attacks(Square from) {
    Squares one_file = sideways(from), two_files = sideways(one_file) & ~from;
    return one_file << 16 | one_file >> 16 | two_files << 8 | two_files >> 8;
}

static Squares king_attacks(Square from) {
    Squares row = from | sideways(from);
    return (row | row << 8 | row >> 8) & ~from;
}

static Squares pawn_attacks(Squares from, int color) { return sideways(forward(from, color)); }

static bool is_attacked(const Position *p, Square square, int by) {
    const Squares *pieces = p->pieces;
    Squares empty = ~occupied(p);
    Squares attackers = (pawn_attacks(square, !by) & pieces[PAWN]) | (knight_attacks(square) & pieces[KNIGHT]) |
                        (diagonal_attacks(square, empty) & (pieces[BISHOP] | pieces[QUEEN])) |
                        (straight_attacks(square, empty) & (pieces[ROOK] | pieces[QUEEN])) |
                        (king_attacks(square) & pieces[KING]);
    return (attackers & p->colors[by]) != 0;
}

bool in_check(const Position *p) { return is_attacked(p, own(p, KING), !p->turn); }

static bool can_take_king(const Position *p) { return is_attacked(p, p->pieces[KING] & p->colors[!p->turn], p->turn); }

int piece_at(const Position *p, Square square) {
    int kind = PAWN;
    while (kind < NO_PIECE && !(p->pieces[kind] & square)) kind++;
    return kind;
}

/* Whether the rest of the code may rely on this position. It need not be one that a game can reach. */
bool is_playable(const Position *p) {
    const int most = 1 << 30; /* No game that fits in memory can then make a counter overflow. */
    Squares all = 0;
    for (int kind = PAWN; kind <= KING; kind++) {
        if (all & p->pieces[kind]) return false;
        all |= p->pieces[kind];
    }
    if (all != occupied(p) || (p->colors[BLACK] & p->colors[WHITE]) || (p->pieces[PAWN] & BACK_RANKS)) return false;
    if (p->halfmove_clock < 0 || p->halfmove_clock > most) return false;
    if (p->fullmove_number < 0 || p->fullmove_number > most) return false;
    for (int color = BLACK; color <= WHITE; color++) {
        Squares king = p->pieces[KING] & p->colors[color], rooks = p->castling & p->colors[color];
        Squares left = rooks & (king - 1), right = rooks & ~left;
        if (!is_one_square(king) || left != lowest(left) || right != lowest(right)) return false;
        if (rooks && ((rooks | king) & ~back_rank(color))) return false;
        bool as_in_standard = (king & FILE_SQUARES(4)) && !(rooks & ~(FILE_SQUARES(0) | FILE_SQUARES(7)));
        if (rooks && !p->chess960 && !as_in_standard) return false;
    }
    if (p->en_passant) {
        Squares passed = p->en_passant & RANK_SQUARES(p->turn == WHITE ? 5 : 2) & ~all;
        Squares pawn = forward(passed, !p->turn) & p->pieces[PAWN] & p->colors[!p->turn];
        if (!is_one_square(p->en_passant) || !pawn) return false;
    }
    return !(p->castling & ~p->pieces[ROOK]) && !can_take_king(p);
}

/* Where king and rook stand after castling: on files g and f, or on c and d. */
static Square castled_king(Move move, int us) { return back_rank(us) & FILE_SQUARES(move.to > move.from ? 6 : 2); }
static Square castled_rook(Move move, int us) { return back_rank(us) & FILE_SQUARES(move.to > move.from ? 5 : 3); }

/* The squares from one to another on the same rank, both included. */
static Squares span(Square a, Square b) { return a < b ? (b - a) | b : (a - b) | a; }

/* Whether the way is free, and the king passes no attacked square. The square where it ends is tested by the caller. */
static bool may_castle(const Position *p, Move move) {
    Squares kings_way = span(move.from, castled_king(move, p->turn));
    Squares rooks_way = span(move.to, castled_rook(move, p->turn));
    if ((kings_way | rooks_way) & occupied(p) & ~(move.from | move.to)) return false;
    for (; kings_way; kings_way &= kings_way - 1)
        if (is_attacked(p, lowest(kings_way), !p->turn)) return false;
    return true;
}

/* Where a piece of the side to move could go if its king's safety did not matter. A king's castling rooks count. */
static Squares targets(const Position *p, Square from) {
    Squares us = p->colors[p->turn], empty = ~occupied(p);
    switch (piece_at(p, from)) {
    case PAWN: {
        Squares one = forward(from, p->turn) & empty;
        Squares two = forward(one, p->turn) & empty & RANK_SQUARES(p->turn == WHITE ? 3 : 4);
        return one | two | (pawn_attacks(from, p->turn) & (p->colors[!p->turn] | p->en_passant));
    }
    case KNIGHT: return knight_attacks(from) & ~us;
    case BISHOP: return diagonal_attacks(from, empty) & ~us;
    case ROOK: return straight_attacks(from, empty) & ~us;
    case QUEEN: return (diagonal_attacks(from, empty) | straight_attacks(from, empty)) & ~us;
    default: return (king_attacks(from) & ~us) | (p->castling & us);
    }
}

static void lift(Position *p, Squares squares) {
    for (int kind = PAWN; kind <= KING; kind++) p->pieces[kind] &= ~squares;
    p->colors[BLACK] &= ~squares;
    p->colors[WHITE] &= ~squares;
}

static void put(Position *p, Square square, int kind, int color) {
    p->pieces[kind] |= square;
    p->colors[color] |= square;
}

/* The position after a move to one of the piece's targets(). */
Position after(const Position *p, Move move) {
    Position next = *p;
    int us = p->turn, kind = piece_at(p, move.from);
    lift(&next, move.from | move.to);
    if (is_castling(p, move)) {
        put(&next, castled_king(move, us), KING, us);
        put(&next, castled_rook(move, us), ROOK, us);
    } else {
        put(&next, move.to, move.promotion == NO_PIECE ? kind : move.promotion, us);
    }
    if (kind == PAWN && move.to == p->en_passant) lift(&next, forward(move.to, !us));
    /* A rook loses its right to castle when it moves or is taken, and when its king moves. */
    next.castling &= ~(move.from | move.to);
    if (kind == KING) next.castling &= ~back_rank(us);
    Square passed = forward(move.from, us);
    next.en_passant = kind == PAWN && move.to == forward(passed, us) ? passed : 0;
    next.halfmove_clock = kind == PAWN || (move.to & p->colors[!us]) ? 0 : p->halfmove_clock + 1;
    next.fullmove_number += us == BLACK;
    next.turn = !us;
    return next;
}

static bool keeps_king_safe(const Position *p, Move move) {
    if (is_castling(p, move) && !may_castle(p, move)) return false;
    Position next = after(p, move);
    return !can_take_king(&next);
}

static bool must_promote(const Position *p, Move move) { return (move.from & own(p, PAWN)) && (move.to & BACK_RANKS); }

bool is_legal(const Position *p, Move move) {
    return (move.from & p->colors[p->turn]) && (move.to & targets(p, move.from)) &&
           must_promote(p, move) == (move.promotion != NO_PIECE) && keeps_king_safe(p, move);
}

/* Write the legal moves, but no more than `most` of them, and return their number. */
int legal_moves(const Position *p, Move *moves, int most) {
    int count = 0;
    for (Squares from = p->colors[p->turn]; from; from &= from - 1) {
        for (Squares to = targets(p, lowest(from)); to; to &= to - 1) {
            Move move = {lowest(from), lowest(to), NO_PIECE};
            if (!keeps_king_safe(p, move)) continue;
            bool promotes = must_promote(p, move);
            for (int kind = QUEEN; kind >= (promotes ? KNIGHT : QUEEN); kind--) {
                if (promotes) move.promotion = kind;
                moves[count++] = move;
                if (count == most) return count;
            }
        }
    }
    return count;
}

/* The en passant square if a pawn may take there, and else no square. */
Squares legal_en_passant(const Position *p) {
    for (Squares from = pawn_attacks(p->en_passant, !p->turn) & own(p, PAWN); from; from &= from - 1) {
        Move move = {lowest(from), p->en_passant, NO_PIECE};
        if (keeps_king_safe(p, move)) return p->en_passant;
    }
    return 0;
}

/* Whether the kings have nothing beside them but one knight, or bishops that all stand on squares of one colour. */
bool has_insufficient_material(const Position *p) {
    Squares others = occupied(p) & ~p->pieces[KING];
    if (others == p->pieces[KNIGHT] && is_one_square(others)) return true;
    return others == p->pieces[BISHOP] && (!(others & DARK_SQUARES) || !(others & ~DARK_SQUARES));
}

Ending ending(const Position *p) {
    Move any;
    if (!legal_moves(p, &any, 1)) return in_check(p) ? CHECKMATE : STALEMATE;
    return has_insufficient_material(p) ? INSUFFICIENT_MATERIAL : GOES_ON;
}

/* FIDE Article 9.2.3: the same side is to move, the pieces stand alike, and the same moves are possible. */
static bool repeats(const Position *a, const Position *b) {
    return a->colors[WHITE] == b->colors[WHITE] && a->turn == b->turn && a->castling == b->castling &&
           !memcmp(a->pieces, b->pieces, sizeof a->pieces) && legal_en_passant(a) == legal_en_passant(b);
}

/* How often a position stands in a history. Nothing before the last capture or pawn move can come back. */
int count_in(History history, const Position *p) {
    int count = 0;
    for (size_t i = history.count; i-- > 0;) {
        count += repeats(&history.positions[i], p);
        if (history.positions[i].halfmove_clock == 0) break;
    }
    return count;
}

/* The number of lines of play of this length, which tests compare with published numbers. */
uint64_t perft(const Position *p, int depth) {
    if (depth == 0) return 1;
    Move moves[MOST_MOVES];
    int count = legal_moves(p, moves, MOST_MOVES);
    if (depth == 1) return (uint64_t)count;
    uint64_t lines = 0;
    for (int i = 0; i < count; i++) {
        Position next = after(p, moves[i]);
        lines += perft(&next, depth - 1);
    }
    return lines;
}
