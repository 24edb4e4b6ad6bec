#ifndef PIXLOG_HOOK_LISTED_H
#define PIXLOG_HOOK_LISTED_H

/* Lists something as not logged, unless it was listed before for the same reason.  Any thread may
 * call it. */
void list_once(const char *what, const char *reason);

#endif
