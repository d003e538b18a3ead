// Everything a game needs from the core. From C++, everything but the macros.
#ifndef SAGE_CORE_H
#define SAGE_CORE_H

#include <sage/batch.h>
#include <sage/behaviors.h>
#include <sage/entity.h>
#include <sage/recording.h>
#include <sage/session.h>
#include <sage/snapshot.h>
#include <sage/system.h>

#ifndef __cplusplus
#include <sage/typed.h>
#endif

#endif
