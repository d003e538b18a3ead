#!/usr/bin/env bash
# Mistakes that must not compile, even with no warning flags. Each stands beside a twin that must, so that
# it cannot fail for some other reason.
set -euo pipefail
include=$(dirname "$0")/../include

prelude='#include <sage/core.h>
typedef struct { int32_t amount; } Damage;
typedef struct { int32_t hp; } Health;
typedef enum { CALM, ANGRY } Mood;
SAGE_STRUCT(Damage, amount);
SAGE_STRUCT(Health, hp);
SAGE_ENUM(Mood, CALM, ANGRY);
SAGE_EVENT(damage, "a:damage", Damage);
SAGE_EVENT(speed, "a:speed", float);
SAGE_EVENT(aimed, "a:aimed", sage_id);
SAGE_EVENT(opened, "a:opened", sage_none);
SAGE_BEHAVIOR(health, Health);
SAGE_DECLARE_GUARDED_BEHAVIOR(guarded, Health);
SAGE_DECLARE_OPERATION(heal, Damage, int32_t);
extern sage_entity self;
extern sage_batch *batch;
extern Damage a_damage;
extern Health a_health;
extern int32_t an_int;
extern float a_float;'

# refuse RIGHT WRONG CODE: CODE compiles with RIGHT in the place of @, and not with WRONG.
status=0
refuse() {
    for compiler in gcc clang; do
        local compile=("$compiler" -std=c17 -fsyntax-only "-I$include" -xc -)
        "${compile[@]}" -Wall -Wextra -Werror <<<"$prelude ${3//@/"$1"}" || status=1
        if "${compile[@]}" <<<"$prelude ${3//@/"$2"}" 2>/dev/null; then
            echo "$compiler accepts: ${3//@/"$2"}" >&2
            status=1
        fi
    done
}
refuse_statement() { refuse "$1" "$2" "void f(void) { $3; }"; }

refuse_statement a_damage a_health 'SAGE_EMIT(self, damage, @)'
refuse_statement '(Damage){an_int}' 3 'SAGE_SEND(self, 1, damage, @)'
refuse_statement a_damage '&a_damage' 'SAGE_POST(NULL, "level", damage, @)'
refuse_statement a_float an_int 'SAGE_BATCH_EMIT(batch, 0, speed, @)'
refuse_statement 0 a_float 'SAGE_EMIT(self, aimed, @)'
refuse_statement opened damage 'SAGE_EMIT(self, @)'
refuse_statement '' ', 1' 'SAGE_EMIT(self, opened @)'
refuse_statement opened undeclared 'SAGE_EMIT(self, @)'
refuse_statement amount hp 'an_int = SAGE_PAYLOAD(NULL, damage)->@'
refuse_statement a_damage a_health 'SAGE_CALL(self, &an_int, heal, @)'
refuse_statement an_int a_float 'SAGE_CALL(self, &@, heal, a_damage)'
refuse_statement hp mana 'SAGE_SPAWN(self.sim, "Knight", SAGE_WITH(health, @, 1))'
refuse_statement SAGE_MUT SAGE_GET '@(self, health)->hp = 1'
refuse_statement health guarded 'SAGE_MUT(self, @)->hp = 1'
refuse_statement SAGE_GET SAGE_MUT 'an_int = @(self, sage_player)->index'

refuse Health Damage 'void f(sage_entity, @ *); SAGE_BEHAVIOR(b, Health, SAGE_ON_UPDATE(f));'
refuse Health Damage 'void f(sage_batch *, @ *, size_t); SAGE_BEHAVIOR(b, Health, SAGE_ON_UPDATE_BATCH(f));'
refuse const '' 'void f(sage_entity, @ Health *); SAGE_BEHAVIOR(b, Health, SAGE_ON_RESTORE(f));'
refuse Health Damage 'sage_reply f(sage_entity, @ *, const sage_event *);
    SAGE_BEHAVIOR(b, Health, SAGE_ON_EVENT(f, "a:*"));'
refuse int32_t float 'void f(sage_entity, Health *, const Damage *, @ *);
    SAGE_OPERATION(hurt, "hurt", Health, Damage, int32_t, f);'

refuse 'name[8]' '*name' 'typedef struct { char @; } S; SAGE_STRUCT(S, name);'
refuse Health Damage 'typedef struct { Health inner; } S; SAGE_STRUCT(S, SAGE_TYPED(inner, @));'
refuse sage_id int32_t 'typedef struct { @ target; } S; SAGE_STRUCT(S, SAGE_ID(target));'
refuse sage_id uint64_t 'typedef struct { @ target; } S; SAGE_STRUCT(S, SAGE_ID(target));'
refuse 'SAGE_ID(target)' target 'typedef struct { sage_id target; } S; SAGE_STRUCT(S, @);'

# A member left out of a table, where padding could hide it: members, then the table with @ for that one.
refuse_omission() { refuse ", $1" '' "typedef struct { $2 } S; SAGE_STRUCT(S, $3);"; }
refuse_omission gold 'sage_id target; int32_t hp, gold;' 'SAGE_ID(target), hp @'
refuse_omission dead 'float x; bool lit, dead;' 'x, lit @'
refuse_omission dead 'bool lit, dead; double x;' 'x, lit @'
refuse_omission first 'uint8_t a, first; double x; sage_quat q;' 'q, a, x @'
refuse_omission tag 'sage_vec3 at; char name[5], tag[2]; sage_vec2 to;' 'at, name, to @'
refuse_omission 'SAGE_TYPED(mood, Mood)' 'double a; Health h; Mood mood;' 'a, SAGE_TYPED(h, Health) @'
refuse_omission 'SAGE_TYPED(h, Health)' 'double a; Mood mood; Health h;' 'a, SAGE_TYPED(mood, Mood) @'
refuse_omission speed 'double a; Health all[3]; float speed;' 'a, SAGE_ARRAY_OF(all, Health) @'
refuse_omission 'SAGE_ARRAY(few)' 'double a; uint8_t many[65001], few[2];' 'SAGE_ARRAY(many), a @'
refuse_omission last 'char names[2][3]; bool last; sage_vec4 v[2];' 'SAGE_ARRAY(names), SAGE_ARRAY(v) @'

twice='sage_reply f(sage_entity, Health *, const sage_event *);
    SAGE_BEHAVIOR(b, Health, SAGE_ON_EVENT(f, "a:speed"), SAGE_ON_EVENT(f, "a:opened"));'
message=$(gcc -std=c17 -fsyntax-only "-I$include" -xc - <<<"$prelude $twice" 2>&1) && status=1
grep -q b_takes_one_SAGE_ON_EVENT <<<"$message" || status=1
exit "$status"
