#define _GNU_SOURCE // for in6_pktinfo
#include "sockets/datagram.h"

#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

// The system may grant less.
#define SOCKET_BUFFER_SIZE (4 * 1024 * 1024)
#define V4_START 12

typedef union socket_address {
    struct sockaddr_in6 v6;
    struct sockaddr_in v4;
    struct sockaddr any;
} socket_address;

typedef struct control_buffer {
    _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(sizeof(struct in6_pktinfo))];
} control_buffer;

static sg_ip from_v4(struct in_addr address)
{
    sg_ip ip = {{[10] = 0xFF, 0xFF}};
    memcpy(ip.bytes + V4_START, &address, sizeof address);
    return ip;
}

sg_endpoint sg_endpoint_from(const struct sockaddr *address)
{
    socket_address copy = {0};
    memcpy(&copy, address, address->sa_family == AF_INET ? sizeof copy.v4 : sizeof copy.v6);
    if (address->sa_family == AF_INET)
        return (sg_endpoint){from_v4(copy.v4.sin_addr), ntohs(copy.v4.sin_port), 0};
    sg_endpoint endpoint = {.port = ntohs(copy.v6.sin6_port), .scope = copy.v6.sin6_scope_id};
    memcpy(&endpoint.ip, &copy.v6.sin6_addr, sizeof endpoint.ip);
    return endpoint;
}

static socklen_t to_address(const sg_endpoint *endpoint, int family, socket_address *address)
{
    const in_port_t port = htons((uint16_t)endpoint->port);
    if (family == AF_INET) {
        address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port};
        memcpy(&address->v4.sin_addr, endpoint->ip.bytes + V4_START, sizeof address->v4.sin_addr);
        return sizeof address->v4;
    }
    address->v6 =
        (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = port, .sin6_scope_id = endpoint->scope};
    memcpy(&address->v6.sin6_addr, &endpoint->ip, sizeof endpoint->ip);
    return sizeof address->v6;
}

static bool set_option(const sg_datagram_socket *self, int level, int name, int value)
{
    return setsockopt(self->handle, level, name, &value, sizeof value) == 0;
}

static bool open_socket(sg_datagram_socket *self, const sg_ip *ip)
{
    self->family = sg_ip_is_v4(ip) ? AF_INET : AF_INET6;
    self->handle = socket(self->family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return self->handle >= 0 && set_option(self, SOL_SOCKET, SO_RCVBUF, SOCKET_BUFFER_SIZE) &&
           set_option(self, SOL_SOCKET, SO_SNDBUF, SOCKET_BUFFER_SIZE);
}

bool sg_datagram_listen(sg_datagram_socket *self, sg_endpoint *local)
{
    if (!open_socket(self, &local->ip)) return false;
    const bool ready = self->family == AF_INET ? set_option(self, IPPROTO_IP, IP_PKTINFO, 1)
                                               : set_option(self, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1) &&
                                                     set_option(self, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    socket_address address;
    socklen_t size = to_address(local, self->family, &address);
    if (!ready || bind(self->handle, &address.any, size) || getsockname(self->handle, &address.any, &size))
        return false;
    *local = sg_endpoint_from(&address.any);
    return true;
}

bool sg_datagram_connect(sg_datagram_socket *self, const sg_endpoint *remote)
{
    if (!open_socket(self, &remote->ip)) return false;
    socket_address address;
    return connect(self->handle, &address.any, to_address(remote, self->family, &address)) == 0;
}

void sg_datagram_close(sg_datagram_socket *self)
{
    if (self->handle >= 0) close(self->handle);
    self->handle = -1;
}

static void set_source(struct msghdr *message, int family, const sg_ip *local)
{
    struct in_pktinfo v4 = {0};
    struct in6_pktinfo v6 = {0};
    memcpy(&v4.ipi_spec_dst, local->bytes + V4_START, sizeof v4.ipi_spec_dst);
    memcpy(&v6.ipi6_addr, local, sizeof *local);
    const size_t size = family == AF_INET ? sizeof v4 : sizeof v6;
    message->msg_controllen = CMSG_SPACE(size);
    struct cmsghdr *header = message->msg_control;
    header->cmsg_level = family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6;
    header->cmsg_type = family == AF_INET ? IP_PKTINFO : IPV6_PKTINFO;
    header->cmsg_len = CMSG_LEN(size);
    memcpy(CMSG_DATA(header), family == AF_INET ? (void *)&v4 : (void *)&v6, size);
}

void sg_datagram_send(const sg_datagram_socket *self, const sg_datagram_route *route, const void *bytes,
                      size_t size)
{
    socket_address address;
    control_buffer control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size}, .msg_iovlen = 1};
    if (route) {
        message.msg_name = &address;
        message.msg_namelen = to_address(&route->remote, self->family, &address);
        message.msg_control = &control;
        set_source(&message, self->family, &route->local);
    }
    sendmsg(self->handle, &message, 0);
}

static sg_ip destination_of(struct msghdr *message)
{
    sg_ip local = {0};
    const struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (header && header->cmsg_level == IPPROTO_IP) {
        struct in_pktinfo info;
        memcpy(&info, CMSG_DATA(header), sizeof info);
        local = from_v4(info.ipi_spec_dst);
    } else if (header) {
        memcpy(&local, CMSG_DATA(header) + offsetof(struct in6_pktinfo, ipi6_addr), sizeof local);
    }
    return local;
}

bool sg_datagram_receive(const sg_datagram_socket *self, sg_datagram_route *route, void *bytes, size_t *size)
{
    socket_address address = {0};
    control_buffer control;
    struct msghdr message = {.msg_name = &address,
                             .msg_namelen = sizeof address,
                             .msg_iov = &(struct iovec){bytes, *size},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    // An error is an ICMP message, which anyone can forge. Silence is what ends a connection.
    const ssize_t received = recvmsg(self->handle, &message, 0);
    if (received < 0) return false;
    *size = (size_t)received;
    if (route) *route = (sg_datagram_route){sg_endpoint_from(&address.any), destination_of(&message)};
    return true;
}
