// Cookies, and what forged or repeated datagrams can do, in memory.
#include "dtls_pair.h"
#include "suite.h"

static uint8_t datagram[SG_DTLS_BUFFER_SIZE], answer[SG_DTLS_BUFFER_SIZE];

TEST(a_hello_passes_only_with_a_fresh_cookie_for_its_own_address)
{
    dtls_pair *pair = dtls_pair_create();
    size_t size = dtls_pair_take(&pair->to_server, datagram);
    assert_false(sg_dtls_listen(&pair->acceptor, &pair->sender, 100, datagram, size));
    const size_t answer_size = dtls_pair_take(&pair->to_client, answer);
    assert_in_range(answer_size, 1, 44);
    assert_int_equal(dtls_pair_take(&pair->to_client, datagram), 0);
    dtls_pair_give(pair, &pair->client, answer, answer_size);

    size = dtls_pair_take(&pair->to_server, datagram);
    const sg_endpoint other_host = {.ip = {{1}}}, other_port = {.port = 1};
    assert_false(sg_dtls_listen(&pair->acceptor, &other_host, 100, datagram, size));
    assert_false(sg_dtls_listen(&pair->acceptor, &other_port, 100, datagram, size));
    assert_false(sg_dtls_listen(&pair->acceptor, &pair->sender, 161, datagram, size));
    dtls_pair *other_server = dtls_pair_create();
    assert_false(sg_dtls_listen(&other_server->acceptor, &pair->sender, 100, datagram, size));
    dtls_pair_destroy(other_server);
    assert_true(sg_dtls_listen(&pair->acceptor, &pair->sender, 129, datagram, size));
    dtls_pair_destroy(pair);
}

TEST(the_longest_message_fits_the_smallest_ipv6_link_and_arrives_once)
{
    dtls_pair *pair = dtls_pair_create();
    dtls_pair_settle(pair);
    static const uint8_t longest[SAGE_MAX_PACKET_SIZE] = "in full";
    sg_dtls_write(&pair->client, longest, sizeof longest);
    const size_t size = dtls_pair_take(&pair->to_server, datagram);
    assert_in_range(size, sizeof longest, 1280 - 40 - 8);
    datagram[100] ^= 1;
    assert_int_equal(dtls_pair_give(pair, &pair->server, datagram, size), 0);
    datagram[100] ^= 1;
    assert_int_equal(dtls_pair_give(pair, &pair->server, datagram, size), 1);
    assert_memory_equal(pair->message, longest, sizeof longest);
    assert_int_equal(dtls_pair_give(pair, &pair->server, datagram, size), 0);
    dtls_pair_destroy(pair);
}

static void expect_talking(dtls_pair *pair)
{
    sg_dtls_write(&pair->client, "a", 1);
    sg_dtls_write(&pair->server, "b", 1);
    assert_int_equal(dtls_pair_settle(pair), 2);
}

TEST(no_forged_record_ends_a_connection)
{
    dtls_pair *pair = dtls_pair_create();
    dtls_pair_settle(pair);
    for (uint8_t type = SSL3_RT_CHANGE_CIPHER_SPEC; type <= SSL3_RT_APPLICATION_DATA; type++) {
        for (uint8_t epoch = 0; epoch < 3; epoch++) {
            for (uint8_t length = 0; length < 40; length++) {
                // As an alert, its body says "fatal".
                const uint8_t record[64] = {type, 0xFE, 0xFD, 0, epoch, [9] = 9, [12] = length, 2, 40};
                assert_int_equal(dtls_pair_give(pair, &pair->server, record, 13U + length), 0);
                assert_int_equal(dtls_pair_give(pair, &pair->client, record, 13U + length), 0);
            }
        }
    }
    expect_talking(pair);
    dtls_pair_destroy(pair);
}

TEST(a_late_copy_of_the_handshake_or_a_strangers_hello_leaves_a_connection_alone)
{
    dtls_pair *pair = dtls_pair_create(), *stranger = dtls_pair_create();
    sg_message_queue copies = {0};
    for (size_t size; (size = dtls_pair_take(&pair->to_server, datagram));) {
        sg_message_queue_push(&copies, datagram, size);
        dtls_pair_give(pair, &pair->server, datagram, size);
        while ((size = dtls_pair_take(&pair->to_client, answer)))
            dtls_pair_give(pair, &pair->client, answer, size);
    }
    sg_message_queue_push(&copies, datagram, dtls_pair_take(&stranger->to_server, datagram));
    for (size_t size; (size = dtls_pair_take(&copies, datagram));)
        dtls_pair_give(pair, &pair->server, datagram, size);
    expect_talking(pair);
    sg_message_queue_free(&copies);
    dtls_pair_destroy(stranger);
    dtls_pair_destroy(pair);
}

int main(void)
{
    return suite_run();
}
