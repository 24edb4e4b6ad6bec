#ifndef PIXLOG_CONTAINER_CHECKSUM_H
#define PIXLOG_CONTAINER_CHECKSUM_H

#include "instr/util/context.h"

enum { DIGEST_BYTES = 16 };

/* RFC 1321. */
void dxbc_md5(struct span bytes, uint8_t digest[DIGEST_BYTES]);

/* The container's: MD5's rounds, with the length put first in the last block. */
void dxbc_digest(struct span bytes, uint8_t digest[DIGEST_BYTES]);

#endif
