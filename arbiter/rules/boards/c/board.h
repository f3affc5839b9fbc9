/* The compiled board: the rules of standard chess and Chess960, in plain C99.
 *
 * position.c has the rules, notation.c reads and writes text, variations.c checks an engine's variations, reports.c
 * reads its scores, exhaustive_search.c proves positions dead, and module.c is the Python module. Only module.c knows
 * Python or allocates memory, so the rest can be fuzzed alone.
 *
 * The invariant: every Position has passed is_playable(), or comes from one that has by legal moves. Nothing else is
 * trusted. Text may hold any bytes, and need not end in a NUL.
 */
#ifndef ARBITER_BOARD_H
#define ARBITER_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A set of squares, with python-chess's numbers: bit 0 is a1, bit 7 is h1 and bit 63 is h8. */
typedef uint64_t Squares;
/* A set that has exactly one square. */
typedef uint64_t Square;

#define FILE_A UINT64_C(0x0101010101010101)
#define RANK_1 UINT64_C(0xff)
#define FILE_SQUARES(file) (FILE_A << (file))
#define RANK_SQUARES(rank) (RANK_1 << 8 * (rank))

enum { BLACK, WHITE };
enum { PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_PIECE };

typedef struct {
    Squares pieces[6];  /* By kind, of both colours. */
    Squares colors[2];
    Squares castling;   /* The rooks that may still castle. */
    Squares en_passant; /* The square that a pawn has just passed, whether or not it can be taken there. */
    int turn, halfmove_clock, fullmove_number;
    bool chess960;      /* This changes only how castling is written. */
} Position;

/* Castling is a move of the king onto its own rook, in both variants. */
typedef struct {
    Square from, to;
    int promotion; /* A kind of piece, or NO_PIECE. */
} Move;

/* The positions of a game, with the oldest first. */
typedef struct {
    Position *positions;
    size_t count;
} History;

typedef struct {
    const char *start, *end;
} Text;

/* compiled.py names the values of these two, in the same order. */
typedef enum { GOES_ON, CHECKMATE, STALEMATE, INSUFFICIENT_MATERIAL } Ending;
typedef enum {
    SOUND, ILLEGAL, AFTER_CHECKMATE, AFTER_STALEMATE, AFTER_REPETITION, AFTER_FIFTY_MOVES
} Fault;

/* What the walk along a variation found. */
typedef struct {
    Fault fault;
    size_t plies; /* The number of moves before the one at fault, or else of all moves. */
    Position last;
} Walk;

/* One `info` line. Its counters are in the order of the fields of Python's `Info`. */
enum { DEPTH, SELDEPTH, NODES, NPS, TIME, HASHFULL, TBHITS, COUNTERS };
enum { NOT_GIVEN = -1 };
typedef struct {
    enum { NO_SCORE, CENTIPAWNS, MOVES_TO_MATE } unit;
    long long score, counters[COUNTERS];
    Text pv, bound; /* Either may be empty. */
} Report;

/* An entry of the search's table, which is both a list of positions in the order found and a hash table of them. */
typedef struct Visit {
    Position position;
    struct Visit *next;  /* The next position with the same hash as this one. */
    struct Visit *first; /* The first position whose hash is this entry's index. */
} Visit;

/* No composed position exceeds these. At most 16 pieces reach a square, and 22 pawn moves promote, in 4 ways each. */
enum { MOST_MOVES = 64 * 16 + 22 * 4 + 2, MOVE_TEXT_SIZE = 16, FEN_SIZE = 128 };

static inline Square lowest(Squares set) { return set & (~set + 1); }
static inline Squares occupied(const Position *p) { return p->colors[BLACK] | p->colors[WHITE]; }
static inline Squares own(const Position *p, int kind) { return p->pieces[kind] & p->colors[p->turn]; }
static inline Squares back_rank(int color) { return RANK_SQUARES(color == WHITE ? 0 : 7); }
static inline bool is_castling(const Position *p, Move move) { return (move.to & p->colors[p->turn]) != 0; }

/* position.c */
bool is_playable(const Position *p);
int piece_at(const Position *p, Square square);
bool in_check(const Position *p);
bool is_legal(const Position *p, Move move);
Position after(const Position *p, Move move);
int legal_moves(const Position *p, Move *moves, int most);
Squares legal_en_passant(const Position *p);
bool has_insufficient_material(const Position *p);
Ending ending(const Position *p);
int count_in(History history, const Position *p);
uint64_t perft(const Position *p, int depth);

/* notation.c */
int square_number(Square square);
bool is_coordinates(Text word);
bool read_coordinates(const Position *p, Text word, Move *move);
bool read_san(const Position *p, Text word, Move *move);
int move_code(const Position *p, Move move);
void write_coordinates(const Position *p, Move move, char out[MOVE_TEXT_SIZE]);
void write_san(const Position *p, Move move, char out[MOVE_TEXT_SIZE]);
void write_fen(const Position *p, Squares en_passant, char out[FEN_SIZE]);

/* variations.c */
Walk walk_variation(History history, Text words);
bool is_surely_sound(History history, Text output, const char *played, bool check_mates);

/* reports.c */
Text last_line(Text *output);
bool read_report(Text line, Report *report);

/* exhaustive_search.c */
bool never_mates(const Position *root, int most_moves, int most_choices, Visit *table);

#endif
