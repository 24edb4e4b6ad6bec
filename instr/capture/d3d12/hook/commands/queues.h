/* The methods of command queues. */
#ifndef PIXLOG_HOOK_QUEUES_H
#define PIXLOG_HOOK_QUEUES_H

/* Takes a new queue, as any interface. */
void queue_adopt(void *object);

#endif
