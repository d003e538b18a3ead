// What the server's row needs to run with encryption, and without.
#ifndef BENCH_ENCRYPTION_H
#define BENCH_ENCRYPTION_H

#include <stdbool.h>

// Makes a file with a key and a certificate, as mkstemp does.
void bench_write_certificate(char *path_template);
// The engine has no switch for this. Call it only while no server or client exists.
void bench_encrypt_udp(bool encrypt);

#endif
