// Usage: golden SCENARIO TICK. Prints what fixtures/golden/NAME.txt holds, after a run that uses every
// kind of buffer and a failure of each, so that valgrind sees who owns what. It is also valid C++.
#include <assert.h>
#include <farfield.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(FarfieldResult wanted, FarfieldResult result) {
    if (result == wanted) return;
    fprintf(stderr, "wanted %d, got %d: %s\n", wanted, result, farfield_last_error());
    exit(1);
}

static void run_to(FarfieldWorld *world, uint64_t tick) {
    FarfieldProgress progress;
    do {
        expect(FARFIELD_OK, farfield_advance(world, tick, 8, &progress, sizeof progress));
        FarfieldFact fact;
        while (farfield_next_fact(world, &fact, sizeof fact) == FARFIELD_OK) {
            FarfieldBuffer json;
            expect(FARFIELD_OK, farfield_fact_json(world, fact.number, &json));
            assert(strlen((const char *)json.data) == json.length && strstr((const char *)json.data, fact.name));
            farfield_buffer_free(&json);
            for (size_t i = 0; i < 3 * fact.point_count; i++) assert(fact.points[i] <= 1e9);
            assert(!fact.data || fact.data[fact.data_length] == 0);
        }
    } while (progress.flags & FARFIELD_PROGRESS_BACKLOG);
}

int main(int argc, char **argv) {
    assert(argc == 3);
    uint64_t end = strtoull(argv[2], NULL, 10);
    FarfieldWorld *first, *copy, *world;
    expect(FARFIELD_OK, farfield_world_open(argv[1], NULL, 0, &first));
    run_to(first, end / 2);

    FarfieldBuffer save, answer;
    expect(FARFIELD_OK, farfield_world_clone(first, &copy));
    farfield_world_free(first);
    expect(FARFIELD_OK, farfield_world_save(copy, &save));
    farfield_world_free(copy);
    expect(FARFIELD_ERROR_DAMAGED, farfield_world_load(save.data, save.length / 2, NULL, 0, &world));
    farfield_world_free(world);
    expect(FARFIELD_OK, farfield_world_load(save.data, save.length, NULL, 0, &world));
    farfield_buffer_free(&save);
    farfield_buffer_free(&save);
    run_to(world, end);

    size_t count;
    expect(FARFIELD_ERROR_SHORT_BUFFER, farfield_forces(world, FARFIELD_SELECT_ALL, NULL, 0, 0, &count));
    FarfieldForce *forces = (FarfieldForce *)malloc(count * sizeof *forces);
    expect(FARFIELD_OK, farfield_forces(world, FARFIELD_SELECT_ALL, forces, count, sizeof *forces, &count));
    char name[FARFIELD_NAME_SIZE];
    FarfieldId id;
    expect(FARFIELD_OK, farfield_name(world, forces[count - 1].id, name, sizeof name));
    expect(FARFIELD_OK, farfield_id(name, &id));
    assert(id == forces[count - 1].id);
    free(forces);
    expect(FARFIELD_OK, farfield_query_id(world, "explain", id, &answer));
    farfield_buffer_free(&answer);
    expect(FARFIELD_ERROR_INVALID, farfield_query(world, "nothing", &answer));
    farfield_buffer_free(&answer);
    expect(FARFIELD_ERROR_NULL, farfield_submit(world, NULL, NULL));

    FarfieldClock clock;
    char all[FARFIELD_CHECKSUM_SIZE], off_stage[FARFIELD_CHECKSUM_SIZE];
    expect(FARFIELD_OK, farfield_clock(world, &clock, sizeof clock));
    expect(FARFIELD_OK, farfield_checksum(world, all, sizeof all));
    expect(FARFIELD_OK, farfield_world_checksum(world, off_stage, sizeof off_stage));
    printf("tick %" PRIu64 "\njobs %" PRIu64 "\n", clock.now, clock.jobs);
    printf("checksum %s\nworld_checksum %s\n", all, off_stage);
    farfield_world_free(world);
}
