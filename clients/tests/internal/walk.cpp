// Steps all ranks through their graphs, each as far ahead of the others as it can get.
#include "internal/job.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <stdexcept>

namespace
{

struct Message {
    const bfft_transfer *sent = nullptr, *got = nullptr;
    int exchange_id = -1;
    bool moved = false;
};

struct Pending {
    int node;
    std::shared_ptr<Message> message;
};

class Walk
{
public:
    Walk(const Job &job, bool setup, const Job::PassVisitor &pass, const Job::TransferVisitor &move)
        : job_(job), setup_(setup), pass_(pass), move_(move), next_(job.graphs.size()),
          pending_(job.graphs.size()), started_(job.graphs.size())
    {
    }

    // Returns false if the rank has to wait, or has finished.
    bool step(int rank)
    {
        const bfft_graph &graph = job_.graphs[rank];
        if (next_[rank] == graph.node_count)
            return !pending_[rank].empty() && finish_through(rank, graph.node_count);
        const bfft_tree_node &node = graph.nodes[next_[rank]];
        if (node.setup == setup_) {
            std::vector<int> &started = started_[rank];
            if (started.size() > exchanges_until_done &&
                !finish_through(rank, started[started.size() - exchanges_until_done - 1]))
                return false;
            for (int i = 0; i < node.wait_count; i++)
                if (graph.nodes[node.waits[i]].kind == BFFT_NODE_EXCHANGE &&
                    !finish_through(rank, node.waits[i]))
                    return false;
            if (node.kind == BFFT_NODE_PASS)
                pass_(rank, node);
            for (int i = 0; i < node.transfer_count; i++)
                start(rank, node, node.transfers[i]);
            if (job_.is_between_ranks(node))
                started.push_back(next_[rank]);
        }
        next_[rank]++;
        return true;
    }

    bool is_stuck(int rank) const
    {
        return !pending_[rank].empty();
    }

private:
    void start(int rank, const bfft_tree_node &node, const bfft_transfer &transfer)
    {
        const int from = job_.rank_of(transfer.from_place);
        const int to = job_.rank_of(transfer.to_place);
        if (from != rank && to != rank)
            throw std::runtime_error("a rank has a transfer between two others");
        if (from == to) {
            move_(transfer, transfer);
            return;
        }
        std::deque<std::shared_ptr<Message>> &theirs = unmatched_[{from, to, from + to - rank}];
        std::shared_ptr<Message> message = theirs.empty() ? std::make_shared<Message>() : theirs[0];
        (from == rank ? message->sent : message->got) = &transfer;
        pending_[rank].push_back({next_[rank], message});
        if (theirs.empty()) {
            message->exchange_id = node.exchange_id;
            unmatched_[{from, to, rank}].push_back(message);
            return;
        }
        theirs.pop_front();
        const bfft_transfer &sent = *message->sent;
        const bfft_transfer &got = *message->got;
        if (sent.bytes != got.bytes || sent.from_place != got.from_place ||
            sent.to_place != got.to_place || message->exchange_id != node.exchange_id ||
            node.exchange_id < 0)
            throw std::runtime_error("a send does not match its receive");
    }

    // Exchanges end in the order in which they were started.
    bool finish_through(int rank, int node)
    {
        std::deque<Pending> &queue = pending_[rank];
        for (; !queue.empty() && queue[0].node <= node; queue.pop_front()) {
            Message &message = *queue[0].message;
            if (message.sent == nullptr || message.got == nullptr)
                return false;
            if (!std::exchange(message.moved, true))
                move_(*message.sent, *message.got);
        }
        return true;
    }

    const Job &job_;
    bool setup_;
    const Job::PassVisitor &pass_;
    const Job::TransferVisitor &move_;
    std::vector<int> next_;
    std::vector<std::deque<Pending>> pending_;
    std::vector<std::vector<int>> started_; // each rank's exchanges with others
    // By sender, receiver, and which of the two has started the message.
    std::map<std::array<int, 3>, std::deque<std::shared_ptr<Message>>> unmatched_;
};

} // namespace

void Job::walk(bool setup, const PassVisitor &pass, const TransferVisitor &transfer) const
{
    Walk state(*this, setup, pass, transfer);
    const int ranks = static_cast<int>(graphs.size());
    for (bool moved = true; moved;) {
        moved = false;
        for (int rank = 0; rank < ranks; rank++)
            while (state.step(rank))
                moved = true;
    }
    for (int rank = 0; rank < ranks; rank++)
        if (state.is_stuck(rank))
            throw std::runtime_error("rank " + std::to_string(rank) + " would wait for ever");
}
