#include <sage/declare.h>
#include <sage/session.h>

SAGE_ENUM(sage_drop_reason, SAGE_CALLED(SAGE_DROP_NONE, "none"), SAGE_CALLED(SAGE_DROP_LEFT, "left"),
          SAGE_CALLED(SAGE_DROP_CLOSED, "closed"), SAGE_CALLED(SAGE_DROP_TIMED_OUT, "timed_out"),
          SAGE_CALLED(SAGE_DROP_SHUTDOWN, "shutdown"), SAGE_CALLED(SAGE_DROP_KICKED, "kicked"),
          SAGE_CALLED(SAGE_DROP_REPLACED, "replaced"), SAGE_CALLED(SAGE_DROP_FULL, "full"),
          SAGE_CALLED(SAGE_DROP_DENIED, "denied"), SAGE_CALLED(SAGE_DROP_VERSION, "version"),
          SAGE_CALLED(SAGE_DROP_MALFORMED, "malformed"), SAGE_CALLED(SAGE_DROP_FLOODING, "flooding"),
          SAGE_CALLED(SAGE_DROP_TOO_SLOW, "too_slow"), SAGE_CALLED(SAGE_DROP_DIVERGED, "diverged"),
          SAGE_CALLED(SAGE_DROP_FAILED, "failed"), SAGE_CALLED(SAGE_DROP_NO_ROOM, "no_room"));

static SAGE_STRUCT(sage_session_join, player, returning, name);
static SAGE_STRUCT(sage_session_leave, player, SAGE_TYPED(reason, sage_drop_reason), seat_held);
static SAGE_STRUCT(sage_connection_news, player, SAGE_TYPED(reason, sage_drop_reason), message);
static SAGE_STRUCT(sage_command_refusal, type, message);

SAGE_EVENT(sage_session_joined, "session:joined", sage_session_join);
SAGE_EVENT(sage_session_left, "session:left", sage_session_leave);
SAGE_EVENT(sage_connection_opened, "connection:opened", sage_connection_news);
SAGE_EVENT(sage_connection_diverged, "connection:diverged", sage_connection_news);
SAGE_EVENT(sage_connection_closed, "connection:closed", sage_connection_news);
SAGE_EVENT(sage_connection_lost, "sage:connection:lost", sage_connection_news);
SAGE_EVENT(sage_connection_gap, "sage:connection:gap", sage_none);
SAGE_EVENT(sage_command_refused, "sage:command:refused", sage_command_refusal);

SAGE_GAME(sage_session_game, .library = true,
          SAGE_EVENTS(&sage_session_joined, &sage_session_left, &sage_connection_opened,
                      &sage_connection_diverged, &sage_connection_closed, &sage_connection_lost,
                      &sage_connection_gap, &sage_command_refused));

const char *sage_drop_reason_name(sage_drop_reason reason)
{
    const char *name = sage_type_enum_name(&sage_type_of_sage_drop_reason, (int32_t)reason);
    return name ? name : "unknown";
}
