/* Moves and positions as text, spelled as python-chess spells them.
 *
 * Only exact coordinates and plain SAN are read here. Every other spelling, and the reason why a move is illegal, is
 * left to rules/notation.py.
 */
#include <stdio.h>
#include <string.h>

#include "board.h"

static const char LETTERS[2][7] = {"pnbrqk", "PNBRQK"}; /* By colour and kind. */

int square_number(Square square) {
    int number = 0;
    for (int half = 32; half; half /= 2)
        if (square >> (number + half)) number += half;
    return number;
}

static int file_of(Square square) { return square_number(square) % 8; }
static int rank_of(Square square) { return square_number(square) / 8; }
static char file_name(Square square) { return (char)('a' + file_of(square)); }
static char rank_name(Square square) { return (char)('1' + rank_of(square)); }
static Square square_at(int file, int rank) { return (Square)1 << (8 * rank + file); }

static char *write_square(char *out, Square square) {
    *out++ = file_name(square);
    *out++ = rank_name(square);
    return out;
}

static bool is_square_name(const char *name) {
    return name[0] >= 'a' && name[0] <= 'h' && name[1] >= '1' && name[1] <= '8';
}

static int promotion_named(char letter) {
    for (int kind = KNIGHT; kind <= QUEEN; kind++)
        if (letter == LETTERS[BLACK][kind]) return kind;
    return NO_PIECE;
}

/* Whether a word has the form of e2e4 or e7e8q. */
bool is_coordinates(Text word) {
    ptrdiff_t length = word.end - word.start;
    return (length == 4 || (length == 5 && promotion_named(word.start[4]) != NO_PIECE)) &&
           is_square_name(word.start) && is_square_name(word.start + 2);
}

/* Return whether a word is a legal move in coordinates, and if so, set `move`. */
bool read_coordinates(const Position *p, Text word, Move *move) {
    if (!is_coordinates(word)) return false;
    const char *text = word.start;
    move->from = square_at(text[0] - 'a', text[1] - '1');
    move->to = square_at(text[2] - 'a', text[3] - '1');
    move->promotion = word.end - text == 5 ? promotion_named(text[4]) : NO_PIECE;
    if (!p->chess960 && move->from == (own(p, KING) & FILE_SQUARES(4))) {
        /* Standard chess writes castling as the king's move by two files. */
        if (move->to == move->from << 2 && (p->castling & move->from << 3)) move->to = move->from << 3;
        if (move->to == move->from >> 2 && (p->castling & move->from >> 4)) move->to = move->from >> 4;
    }
    return is_legal(p, *move);
}

static bool read_castling(const Position *p, Text word, Move *move) {
    size_t length = (size_t)(word.end - word.start);
    if (length != 3 && length != 5) return false;
    if (memcmp(word.start, "O-O-O", length) && memcmp(word.start, "0-0-0", length)) return false;
    Square king = own(p, KING);
    Squares side = length == 3 ? ~(king - 1) : king - 1;
    *move = (Move){king, p->castling & p->colors[p->turn] & side, NO_PIECE};
    return is_legal(p, *move);
}

static int kind_named(char capital) {
    for (int kind = KNIGHT; kind <= KING; kind++)
        if (capital == LETTERS[WHITE][kind]) return kind;
    return PAWN;
}

/* Return whether a word is the SAN of just one legal move, and if so, set `move`. Marks of check and capture are not
 * held against the position, as python-chess does not hold them against it either. */
bool read_san(const Position *p, Text word, Move *move) {
    if (word.start < word.end && (word.end[-1] == '+' || word.end[-1] == '#')) word.end--;
    if (word.end - word.start < 2) return false;
    if (*word.start == 'O' || *word.start == '0') return read_castling(p, word, move);
    /* The piece is taken from the front, the promotion and the target from the back, and the origin is what is left. */
    int kind = kind_named(*word.start), promotion = kind_named(word.end[-1]);
    if (kind != PAWN) word.start++;
    if (promotion == KING) return false;
    if (promotion == PAWN)
        promotion = NO_PIECE;
    else
        word.end -= word.end[-2] == '=' ? 2 : 1;
    if (word.end - word.start < 2 || !is_square_name(word.end - 2)) return false;
    word.end -= 2;
    Square to = square_at(word.end[0] - 'a', word.end[1] - '1');
    if (word.start < word.end && word.end[-1] == 'x') word.end--;
    Squares origins = own(p, kind);
    if (word.start < word.end && *word.start >= 'a' && *word.start <= 'h')
        origins &= FILE_SQUARES(*word.start++ - 'a');
    else if (kind == PAWN)
        origins &= FILE_SQUARES(file_of(to));
    if (kind != PAWN && word.start < word.end && *word.start >= '1' && *word.start <= '8')
        origins &= RANK_SQUARES(*word.start++ - '1');
    if (word.start < word.end || (to & p->colors[p->turn])) return false;
    int found = 0;
    for (; origins; origins &= origins - 1) {
        Move candidate = {lowest(origins), to, promotion};
        if (!is_legal(p, candidate)) continue;
        *move = candidate;
        found++;
    }
    return found == 1;
}

/* The number of a legal move, as move_codes.py describes it. */
int move_code(const Position *p, Move move) {
    enum { EN_PASSANT = 1 << 14, CASTLING = 2 << 14, PROMOTION = 3 << 14 };
    int squares = square_number(move.from) | square_number(move.to) << 6;
    if (move.promotion != NO_PIECE) return squares | (move.promotion - KNIGHT) << 12 | PROMOTION;
    if (is_castling(p, move)) return squares | CASTLING;
    return (move.from & p->pieces[PAWN]) && move.to == p->en_passant ? squares | EN_PASSANT : squares;
}

void write_coordinates(const Position *p, Move move, char out[MOVE_TEXT_SIZE]) {
    if (!p->chess960 && is_castling(p, move)) move.to = move.to > move.from ? move.from << 2 : move.from >> 2;
    out = write_square(write_square(out, move.from), move.to);
    if (move.promotion != NO_PIECE) *out++ = LETTERS[BLACK][move.promotion];
    *out = '\0';
}

/* Tell the mover from other pieces of its kind that may go to the same square: by file, else by rank, else by both. */
static char *write_origin(char *out, const Position *p, Move move, int kind) {
    Squares rivals = 0;
    for (Squares others = own(p, kind) & ~move.from; others; others &= others - 1) {
        Move rival = {lowest(others), move.to, NO_PIECE};
        if (is_legal(p, rival)) rivals |= rival.from;
    }
    if (!rivals) return out;
    bool shares_file = (rivals & FILE_SQUARES(file_of(move.from))) != 0;
    bool shares_rank = (rivals & RANK_SQUARES(rank_of(move.from))) != 0;
    if (!shares_file || shares_rank) *out++ = file_name(move.from);
    if (shares_file) *out++ = rank_name(move.from);
    return out;
}

void write_san(const Position *p, Move move, char out[MOVE_TEXT_SIZE]) {
    if (is_castling(p, move)) {
        size_t length = move.to > move.from ? 3 : 5;
        memcpy(out, "O-O-O", length);
        out += length;
    } else {
        int kind = piece_at(p, move.from);
        bool takes = (move.to & occupied(p)) || (kind == PAWN && move.to == p->en_passant);
        if (kind != PAWN) {
            *out++ = LETTERS[WHITE][kind];
            out = write_origin(out, p, move, kind);
        } else if (takes) {
            *out++ = file_name(move.from);
        }
        if (takes) *out++ = 'x';
        out = write_square(out, move.to);
        if (move.promotion != NO_PIECE) {
            *out++ = '=';
            *out++ = LETTERS[WHITE][move.promotion];
        }
    }
    Position next = after(p, move);
    if (in_check(&next)) *out++ = ending(&next) == CHECKMATE ? '#' : '+';
    *out = '\0';
}

static char *write_rank(char *out, const Position *p, int rank) {
    int empty = 0;
    for (int file = 0; file < 8; file++) {
        Square square = square_at(file, rank);
        int kind = piece_at(p, square);
        if (kind == NO_PIECE) {
            empty++;
            continue;
        }
        if (empty) *out++ = (char)('0' + empty);
        empty = 0;
        *out++ = LETTERS[(square & p->colors[WHITE]) != 0][kind];
    }
    if (empty) *out++ = (char)('0' + empty);
    return out;
}

/* X-FEN writes a right as K or Q if it belongs to the outermost rook on that side, and else as the rook's file. */
static char *write_castling(char *out, const Position *p, int color) {
    Squares home = back_rank(color) & p->colors[color];
    for (int file = 7; file >= 0; file--) {
        Square rook = p->castling & home & FILE_SQUARES(file);
        if (!rook) continue;
        bool kingside = rook > (p->pieces[KING] & home);
        Squares further_out = kingside ? ~(rook | (rook - 1)) : rook - 1;
        if (p->pieces[ROOK] & home & further_out)
            *out++ = (char)((color == WHITE ? 'A' : 'a') + file);
        else
            *out++ = LETTERS[color][kingside ? KING : QUEEN];
    }
    return out;
}

/* The caller chooses the en passant square, since some want it only where a pawn may take. */
void write_fen(const Position *p, Squares en_passant, char out[FEN_SIZE]) {
    const char *end = out + FEN_SIZE;
    for (int rank = 7; rank >= 0; rank--) {
        out = write_rank(out, p, rank);
        *out++ = rank ? '/' : ' ';
    }
    *out++ = p->turn == WHITE ? 'w' : 'b';
    *out++ = ' ';
    out = write_castling(write_castling(out, p, WHITE), p, BLACK);
    if (!p->castling) *out++ = '-';
    *out++ = ' ';
    if (en_passant)
        out = write_square(out, en_passant);
    else
        *out++ = '-';
    snprintf(out, (size_t)(end - out), " %d %d", p->halfmove_clock, p->fullmove_number);
}
