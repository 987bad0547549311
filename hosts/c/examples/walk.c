// A player walks past a patrol, shoots one of its men, and saves.
#include <farfield.h>
#include <stdio.h>
#include <stdlib.h>

static void check(FarfieldResult result) {
    if (result >= FARFIELD_OK) return;
    fprintf(stderr, "farfield: %s\n", farfield_last_error());
    exit(1);
}

int main(void) {
    check(farfield_check_version(FARFIELD_API_VERSION));
    FarfieldOptions options = {.seed = 42, .settings = "{\"agent_budget\": 60}", .flags = FARFIELD_OPTION_RECORD};
    FarfieldWorld *world;
    check(farfield_world_new(&options, sizeof options, &world));
    check(farfield_submit(world,
        "{\"do\": \"define\","
        " \"route\": [{\"id\": \"beat\", \"points\": [[0, 0], [400, 0], [400, 300]], \"loop\": true}],"
        " \"force\": [{\"id\": \"guards\", \"kind\": \"patrol\", \"strength\": 4, \"route\": \"beat\"}]}",
        NULL));

    for (uint64_t frame = 0; frame < 4000; frame++) {
        FarfieldObserver player = {.id = 1, .at = {frame - 1500.0, 0, 0}};
        check(farfield_frame(world, &player, 1, sizeof player, NULL, 0, 0));
        check(farfield_advance(world, frame * 100, 200, NULL, 0));

        FarfieldFact fact;
        while (farfield_next_fact(world, &fact, sizeof fact) == FARFIELD_OK) {
            if (fact.kind == FARFIELD_FACT_MATERIALISED) {
                printf("spawn %u at %.1f, %.1f\n", fact.strength, fact.at[0], fact.at[2]);
                check(farfield_casualties(world, fact.subject, 1));
            } else if (fact.kind == FARFIELD_FACT_DEMATERIALISED) {
                printf("despawn %u\n", fact.strength);
            }
        }

        FarfieldForce on_stage[60];
        size_t count;
        check(farfield_forces(world, FARFIELD_SELECT_PHYSICAL, on_stage, 60, sizeof *on_stage, &count));
        if (frame == 1500) printf("%zu on stage, heading %.0f\n", count, on_stage[0].heading);
    }

    FarfieldBuffer save;
    check(farfield_world_save(world, &save));
    FILE *file = fopen("walk.farfield", "wb");
    if (!file || fwrite(save.data, 1, save.length, file) != save.length || fclose(file)) return 1;
    farfield_buffer_free(&save);

    char checksum[FARFIELD_CHECKSUM_SIZE];
    check(farfield_checksum(world, checksum, sizeof checksum));
    puts(checksum);
    farfield_world_free(world);
}
