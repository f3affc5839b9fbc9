/* The Python type `Core`, which holds one game's positions, and `last_reports`. _compiled.pyi describes both.
 *
 * It keeps to the limited API of Python 3.11, so one build serves that version and all later ones.
 */
#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <string.h>
#include <structmember.h>

#include "board.h"

enum { MOST_PERFT_DEPTH = 12 }; /* Each level keeps its moves on the stack. */
enum { MOST_SEARCH_MOVES = 1000000 }; /* Each takes about 110 bytes. */

typedef struct {
    PyObject_HEAD
    Position now;
    History earlier; /* The position before each move. */
    size_t capacity;
    char last_move[MOVE_TEXT_SIZE];
} Core;

static PyObject *fail(const char *message) {
    PyErr_SetString(PyExc_ValueError, message);
    return NULL;
}

static PyObject *core_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    unsigned long long sets[10];
    int chess960;
    Position p;
    if (!PyArg_ParseTuple(args, "(KKKKKK)(KK)KKpiip", &sets[0], &sets[1], &sets[2], &sets[3], &sets[4], &sets[5],
                          &sets[6], &sets[7], &sets[8], &sets[9], &p.turn, &p.halfmove_clock, &p.fullmove_number,
                          &chess960))
        return NULL;
    for (int kind = PAWN; kind <= KING; kind++) p.pieces[kind] = sets[kind];
    p.colors[BLACK] = sets[6];
    p.colors[WHITE] = sets[7];
    p.castling = sets[8];
    p.en_passant = sets[9];
    p.chess960 = chess960 != 0;
    if (!is_playable(&p)) return fail("the position cannot be played");
    Core *core = (Core *)PyType_GenericAlloc(type, 0); /* It comes filled with zeros. */
    if (core) core->now = p;
    return (PyObject *)core;
}

static void core_dealloc(PyObject *self) {
    PyObject *type = (PyObject *)Py_TYPE(self);
    PyMem_Free(((Core *)self)->earlier.positions);
    PyObject_Free(self);
    Py_DECREF(type);
}

/* Return 1 if a str is a legal move in coordinates, or with `san` in SAN; 0 if not; and -1 with an exception set. */
static int read_token(const Position *p, PyObject *token, bool san, Move *move) {
    Py_ssize_t length = PyUnicode_GetLength(token);
    char letters[sizeof "Qa1xb2+" - 1];
    if (length < 0) return -1;
    if (length > (Py_ssize_t)sizeof letters) return 0;
    for (Py_ssize_t i = 0; i < length; i++) { /* Encoding the str would fail on a lone surrogate. */
        Py_UCS4 letter = PyUnicode_ReadChar(token, i);
        if (letter > 127) return 0;
        letters[i] = (char)letter;
    }
    Text word = {letters, letters + length};
    return read_coordinates(p, word, move) || (san && read_san(p, word, move));
}

/* Add the present position to the earlier ones. On failure nothing has changed. */
static bool remember(Core *core) {
    if (core->earlier.count == core->capacity) {
        size_t capacity = core->capacity ? 2 * core->capacity : 128;
        Position *grown = PyMem_Realloc(core->earlier.positions, capacity * sizeof(Position));
        if (!grown) return false;
        core->earlier.positions = grown;
        core->capacity = capacity;
    }
    core->earlier.positions[core->earlier.count++] = core->now;
    return true;
}

static PyObject *core_play(PyObject *self, PyObject *token) {
    Core *core = (Core *)self;
    Move move;
    char san[MOVE_TEXT_SIZE];
    int legal = read_token(&core->now, token, false, &move);
    if (legal <= 0) return legal ? NULL : Py_NewRef(Py_None);
    if (!remember(core)) return PyErr_NoMemory();
    Position *p = &core->now;
    write_coordinates(p, move, core->last_move);
    write_san(p, move, san);
    *p = after(p, move);
    return Py_BuildValue("ssOiii", core->last_move, san, p->turn ? Py_True : Py_False, p->halfmove_clock,
                         count_in(core->earlier, p) + 1, (int)ending(p));
}

static PyObject *core_read_line(PyObject *self, PyObject *tokens) {
    Position p = ((Core *)self)->now;
    PyObject *line = PySequence_List(tokens); /* Each token of this copy gives way to its code. */
    if (!line) return NULL;
    for (Py_ssize_t i = 0; i < PyList_Size(line); i++) {
        Move move;
        int legal = read_token(&p, PyList_GetItem(line, i), true, &move);
        PyObject *code = legal > 0 ? PyLong_FromLong(move_code(&p, move)) : NULL;
        if (!code || PyList_SetItem(line, i, code)) {
            Py_DECREF(line);
            return legal ? NULL : Py_NewRef(Py_None);
        }
        p = after(&p, move);
    }
    return line;
}

static PyObject *core_counts_after(PyObject *self, PyObject *token) {
    Core *core = (Core *)self;
    Move move;
    int legal = read_token(&core->now, token, false, &move);
    if (legal <= 0) return legal ? NULL : fail("the move is not legal");
    Position next = after(&core->now, move); /* It cannot repeat the present position, where the other side moves. */
    return Py_BuildValue("ii", count_in(core->earlier, &next) + 1, next.halfmove_clock);
}

static PyObject *core_ending(PyObject *self, PyObject *Py_UNUSED(none)) {
    return PyLong_FromLong(ending(&((Core *)self)->now));
}

static PyObject *core_is_check(PyObject *self, PyObject *Py_UNUSED(none)) {
    return PyBool_FromLong(in_check(&((Core *)self)->now));
}

static PyObject *core_castling(PyObject *self, PyObject *Py_UNUSED(none)) {
    return PyLong_FromUnsignedLongLong(((Core *)self)->now.castling);
}

static PyObject *core_has_legal_en_passant(PyObject *self, PyObject *Py_UNUSED(none)) {
    return PyBool_FromLong(legal_en_passant(&((Core *)self)->now) != 0);
}

static PyObject *core_fen(PyObject *self, PyObject *args) {
    const Position *p = &((Core *)self)->now;
    char fen[FEN_SIZE];
    int any_en_passant = 0;
    if (!PyArg_ParseTuple(args, "|p", &any_en_passant)) return NULL;
    write_fen(p, any_en_passant ? p->en_passant : legal_en_passant(p), fen);
    return PyUnicode_FromString(fen);
}

static PyObject *core_walk(PyObject *self, PyObject *args) {
    Core *core = (Core *)self;
    const char *start;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(args, "s#", &start, &length)) return NULL;
    if (!core->earlier.count) return fail("no move has been played");
    Text words = {start, start + length};
    Walk walk = walk_variation(core->earlier, words);
    PyObject *mates = ending(&walk.last) == CHECKMATE ? Py_True : Py_False;
    return Py_BuildValue("inO", (int)walk.fault, (Py_ssize_t)walk.plies, mates);
}

static PyObject *core_is_surely_sound(PyObject *self, PyObject *args) {
    Core *core = (Core *)self;
    Py_buffer buffer;
    int check_mates;
    if (!PyArg_ParseTuple(args, "y*p", &buffer, &check_mates)) return NULL;
    bool sound = false;
    if (core->earlier.count && buffer.len) {
        Text output = {buffer.buf, (const char *)buffer.buf + buffer.len};
        sound = is_surely_sound(core->earlier, output, core->last_move, check_mates != 0);
    }
    PyBuffer_Release(&buffer);
    return PyBool_FromLong(sound);
}

static PyObject *core_perft(PyObject *self, PyObject *args) {
    int depth;
    if (!PyArg_ParseTuple(args, "i", &depth)) return NULL;
    if (depth < 0 || depth > MOST_PERFT_DEPTH) return fail("the depth is out of range");
    return PyLong_FromUnsignedLongLong(perft(&((Core *)self)->now, depth));
}

static PyObject *core_never_mates(PyObject *self, PyObject *args) {
    int most_moves, most_choices;
    if (!PyArg_ParseTuple(args, "ii", &most_moves, &most_choices)) return NULL;
    if (most_moves < 0 || most_moves > MOST_SEARCH_MOVES) return fail("the number of moves is out of range");
    Visit *table = PyMem_Calloc((size_t)most_moves + 1, sizeof(Visit));
    if (!table) return PyErr_NoMemory();
    bool never = never_mates(&((Core *)self)->now, most_moves, most_choices, table);
    PyMem_Free(table);
    return PyBool_FromLong(never);
}

static PyObject *get_turn(PyObject *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(((Core *)self)->now.turn);
}

static PyObject *get_occupied(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromUnsignedLongLong(occupied(&((Core *)self)->now));
}

static PyObject *get_occupied_co(PyObject *self, void *Py_UNUSED(closure)) {
    const Squares *colors = ((Core *)self)->now.colors;
    return Py_BuildValue("KK", (unsigned long long)colors[BLACK], (unsigned long long)colors[WHITE]);
}

static PyObject *get_ep_square(PyObject *self, void *Py_UNUSED(closure)) {
    Squares passed = ((Core *)self)->now.en_passant;
    return passed ? PyLong_FromLong(square_number(passed)) : Py_NewRef(Py_None);
}

static PyMethodDef methods[] = {
    {"play", core_play, METH_O, NULL},
    {"read_line", core_read_line, METH_O, NULL},
    {"counts_after", core_counts_after, METH_O, NULL},
    {"ending", core_ending, METH_NOARGS, NULL},
    {"is_check", core_is_check, METH_NOARGS, NULL},
    {"clean_castling_rights", core_castling, METH_NOARGS, NULL},
    {"has_legal_en_passant", core_has_legal_en_passant, METH_NOARGS, NULL},
    {"fen", core_fen, METH_VARARGS, NULL},
    {"walk", core_walk, METH_VARARGS, NULL},
    {"is_surely_sound", core_is_surely_sound, METH_VARARGS, NULL},
    {"never_mates", core_never_mates, METH_VARARGS, NULL},
    {"perft", core_perft, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

#define PIECES(name, kind) {name, T_ULONGLONG, offsetof(Core, now.pieces) + (kind) * sizeof(Squares), READONLY, NULL}

static PyMemberDef members[] = {
    PIECES("pawns", PAWN),
    PIECES("knights", KNIGHT),
    PIECES("bishops", BISHOP),
    PIECES("rooks", ROOK),
    PIECES("queens", QUEEN),
    PIECES("kings", KING),
    {"halfmove_clock", T_INT, offsetof(Core, now.halfmove_clock), READONLY, NULL},
    {"fullmove_number", T_INT, offsetof(Core, now.fullmove_number), READONLY, NULL},
    {NULL, 0, 0, 0, NULL},
};

static PyGetSetDef getters[] = {
    {"turn", get_turn, NULL, NULL, NULL},
    {"occupied", get_occupied, NULL, NULL, NULL},
    {"occupied_co", get_occupied_co, NULL, NULL, NULL},
    {"ep_square", get_ep_square, NULL, NULL, NULL},
    {NULL, NULL, NULL, NULL, NULL},
};

static PyType_Slot type_slots[] = {
    {Py_tp_new, (void *)core_new}, {Py_tp_dealloc, (void *)core_dealloc}, {Py_tp_methods, methods},
    {Py_tp_members, members},      {Py_tp_getset, getters},               {0, NULL},
};

static PyType_Spec type_spec = {
    "arbiter.rules.boards._compiled.Core", sizeof(Core), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, type_slots,
};

static PyObject *new_info(const Report *report, PyObject *info_type, PyObject *score_type) {
    enum { FIELDS = 1 + COUNTERS + 2 };
    PyObject *fields = PyTuple_New(FIELDS);
    for (int place = 0; fields && place < FIELDS; place++) {
        PyObject *field;
        if (place == 0) {
            field = report->unit == CENTIPAWNS ? PyObject_CallFunction(score_type, "L", report->score)
                                               : PyObject_CallFunction(score_type, "iL", 0, report->score);
        } else if (place <= COUNTERS) {
            long long counter = report->counters[place - 1];
            field = counter == NOT_GIVEN ? Py_NewRef(Py_None) : PyLong_FromLongLong(counter);
        } else {
            Text text = place == COUNTERS + 1 ? report->pv : report->bound;
            field = PyUnicode_FromStringAndSize(text.start, text.end - text.start);
        }
        if (!field || PyTuple_SetItem(fields, place, field) < 0) Py_CLEAR(fields);
    }
    PyObject *info = fields ? PyObject_CallObject(info_type, fields) : NULL;
    Py_XDECREF(fields);
    return info;
}

static PyObject *last_reports(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer buffer;
    PyObject *info_type, *score_type;
    if (!PyArg_ParseTuple(args, "y*OO", &buffer, &info_type, &score_type)) return NULL;
    PyObject *reports = PyList_New(0);
    Text output = {buffer.buf, buffer.len ? (const char *)buffer.buf + buffer.len : buffer.buf};
    while (reports && output.start != output.end) {
        Report report;
        if (!read_report(last_line(&output), &report)) {
            Py_DECREF(reports);
            reports = Py_NewRef(Py_None);
            break;
        }
        PyObject *info = new_info(&report, info_type, score_type);
        if (!info || PyList_Append(reports, info) < 0) Py_CLEAR(reports);
        Py_XDECREF(info);
        if (report.bound.start == report.bound.end) break;
    }
    PyBuffer_Release(&buffer);
    return reports;
}

static PyMethodDef functions[] = {{"last_reports", last_reports, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};

static int add_type(PyObject *module) {
    PyObject *type = PyType_FromSpec(&type_spec);
    int status = PyModule_AddObjectRef(module, "Core", type);
    Py_XDECREF(type);
    return status;
}

static PyModuleDef_Slot module_slots[] = {{Py_mod_exec, (void *)add_type}, {0, NULL}};
static PyModuleDef module_def = {
    PyModuleDef_HEAD_INIT, .m_name = "_compiled", .m_methods = functions, .m_slots = module_slots,
};

PyMODINIT_FUNC PyInit__compiled(void) { return PyModuleDef_Init(&module_def); }
