#include "decode/trace/columns.h"

const char *const outcome_words[] = {"miss", "triangle", "procedural", "unknown", "hit", NULL};
const char *const decision_words[] = {"unknown",  "unreported", "ignored",
                                      "accepted", "ended",      NULL};
const char *const link_words[] = {"exact", "inferred", "ambiguous", "orphan", NULL};
const char *const reason_words[] = {"completed", "aborted", "retraced", "exited", NULL};

_Static_assert((int)OUTCOME_TRIANGLE == STATUS_TRIANGLE &&
                   (int)OUTCOME_PROCEDURAL == STATUS_PROCEDURAL,
               "a status that was read is its outcome");
