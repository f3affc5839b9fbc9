/* A UCI engine that repeats recorded searches, so that all runners play the same games at no cost of search.
 *
 * It works in the folder named by PARROT_FOLDER, which speed.py fills:
 *   searches  records of {key, length, offset of the last info line, text}, where the key hashes the `position` line
 *   replied   one time stamp for each record, shared by all parrots: when the move before it was sent
 *   samples   lines that parrots append: "go|relay|charged NANOSECONDS"
 * PARROT_CHATTY sends every info line; PARROT_THINK_US sleeps; PARROT_KEEP_MS sleeps until so much is left. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SLOTS = 1 << 16 };
typedef struct { uint64_t key; uint32_t length, last_info; } Header;
typedef struct { const Header *header; int number; } Slot;

static Slot slots[SLOTS];

static int64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static long setting(const char *name) { return getenv(name) ? atol(getenv(name)) : 0; }

static long number_after(const char *line, const char *word) {
    const char *found = strstr(line, word);
    return found ? atol(found + strlen(word)) : 0;
}

static void *map_file(const char *name, size_t *size) {
    int fd = open(name, O_RDWR);
    *size = lseek(fd, 0, SEEK_END);
    void *memory = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) perror(name), exit(1);
    return memory;
}

static Slot *slot_for(uint64_t key) {
    Slot *slot = &slots[key % SLOTS];
    while (slot->header && slot->header->key != key) slot = &slots[(slot - slots + 1) % SLOTS];
    return slot;
}

static void put(const char *from, const char *to) {
    if (write(1, from, to - from) != to - from) exit(1);
}

int main(void) {
    size_t size, unused;
    if (!getenv("PARROT_FOLDER") || chdir(getenv("PARROT_FOLDER"))) return 1;
    const char *records = map_file("searches", &size);
    int64_t *replied = map_file("replied", &unused);
    int count = 0;
    for (const char *at = records; at < records + size;) {
        const Header *header = (const Header *)at;
        *slot_for(header->key) = (Slot){header, count++};
        at += sizeof *header + (header->length + 7) / 8 * 8;
    }
    FILE *samples = fopen("samples", "a");
    setvbuf(samples, malloc(1 << 16), _IOFBF, 1 << 16);  /* flushed whole lines at a time, between games */
    long chatty = setting("PARROT_CHATTY"), think_us = setting("PARROT_THINK_US"), keep_ms = setting("PARROT_KEEP_MS");
    int64_t expected_ns = 0;
    int searched = 0, white = 1;
    Slot *slot = NULL;
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin) && strncmp(line, "quit", 4)) {
        if (!strncmp(line, "position", 8)) {
            uint64_t key = 0;
            white = 1;  /* "position startpos moves" has an even number of blanks */
            for (const char *c = line; *c >= ' '; c++) key = key * 1099511628211u + *c, white ^= *c == ' ';
            slot = slot_for(key);
        } else if (!strncmp(line, "go", 2)) {
            int64_t began_ns = clock_ns(), left_ns = number_after(line, white ? "wtime " : "btime ") * 1000000;
            if (!slot || !slot->header) return fputs("parrot: this position was not recorded\n", stderr), 1;
            const char *text = (const char *)(slot->header + 1), *last = text + slot->header->last_info;
            for (const char *end; chatty && text < last; text = end) put(text, end = strchr(text, '\n') + 1);
            if (!searched++) fprintf(samples, "go %lld\n", (long long)began_ns);
            if (think_us && expected_ns) {
                fprintf(samples, "relay %lld\n", (long long)(began_ns - replied[slot->number]));
                fprintf(samples, "charged %lld\n", (long long)(expected_ns - left_ns));
            }
            long sleep_us = keep_ms ? left_ns / 1000 - keep_ms * 1000 : think_us;
            if (sleep_us > 0) usleep(sleep_us);
            int64_t done_ns = replied[slot->number + 1] = clock_ns();
            put(last, (const char *)(slot->header + 1) + slot->header->length);
            expected_ns = left_ns - (done_ns - began_ns) + number_after(line, white ? "winc " : "binc ") * 1000000;
        } else if (!strncmp(line, "ucinewgame", 10)) {
            expected_ns = 0;
            fflush(samples);
        } else if (!strncmp(line, "isready", 7) || !strncmp(line, "uci", 3)) {
            const char *answer = *line == 'i' ? "readyok\n" : "id name Parrot\nuciok\n";
            put(answer, answer + strlen(answer));
        }
    }
    return fclose(samples);
}
