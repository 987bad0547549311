// The values that commands are made of and facts are read from. Include farfield.hpp, not this.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "farfield.h"

namespace farfield {

namespace detail {
template <class T> using IfWhole = std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int>;
}

/// The words of each choice, in the order of its enum.
template <class Choice> struct Words;

/// One word, such as "all".
using Word = const char *;

/// A bool, and nothing that only converts to one.
struct Flag {
    template <class T, std::enable_if_t<std::is_same_v<T, bool>, int> = 0> Flag(T flag) : value(flag) {}
    bool value;
};

/// A whole number of any type.
struct Whole {
    template <class T, detail::IfWhole<T> = 0> Whole(T number) : digits(std::to_string(number)) {}
    std::string digits;
};

/// A record's name, or its number. `number()` is what the structs of a frame hold.
class Id {
  public:
    Id() = default;
    Id(const char *name) : Id(std::string(name)) {}
    /// A name that no record can have is refused by the call that it is given to.
    Id(std::string name) : name_(std::move(name)) { (void)farfield_id(name_.c_str(), &number_); }
    template <class T, detail::IfWhole<T> = 0>
    Id(T number) : number_(static_cast<FarfieldId>(number)), name_(std::to_string(number)) {}

    const std::string &name() const { return name_; }
    FarfieldId number() const { return number_; }
    friend bool operator==(const Id &a, const Id &b) { return a.number_ == b.number_; }
    friend bool operator!=(const Id &a, const Id &b) { return a.number_ != b.number_; }
    friend bool operator<(const Id &a, const Id &b) { return a.number_ < b.number_; }

  private:
    FarfieldId number_ = FARFIELD_NEVER;
    std::string name_;
};

/// x east, y up and z north, in metres.
struct Point {
    double x = 0, y = 0, z = 0;
};

class Table;

namespace detail {

inline std::string json(std::string_view text) {
    std::string out = "\"";
    for (char letter : text) {
        char escaped[8] = {letter};
        if (letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < 32)
            std::snprintf(escaped, sizeof escaped, "\\u%04x", static_cast<unsigned>(letter));
        out += escaped;
    }
    return out + '"';
}

inline std::string json(double number) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.17g", number);
    // The locale may have a decimal comma. What is not finite goes as text, which is refused by name.
    if (char *comma = std::strchr(digits, ',')) *comma = '.';
    return std::strpbrk(digits, "nN") ? json(std::string_view(digits)) : digits;
}

/// A value that is JSON already.
struct Written {
    std::string text;
};

inline std::string json(const Written &value) { return value.text; }
inline std::string json(const std::string &text) { return json(std::string_view(text)); }
inline std::string json(Word word) { return json(std::string_view(word)); }
inline std::string json(const Whole &whole) { return whole.digits; }
inline std::string json(const Id &id) { return json(id.name()); }
inline std::string json(Flag flag) { return flag.value ? "true" : "false"; }
inline std::string json(bool flag) { return json(Flag(flag)); }
inline std::string json(const Point &at) { return '[' + json(at.x) + ',' + json(at.y) + ',' + json(at.z) + ']'; }
inline std::string json(const Table &table);
template <class T, IfWhole<T> = 0> std::string json(T whole) { return std::to_string(whole); }
template <class T, std::enable_if_t<std::is_enum_v<T>, int> = 0> std::string json(T choice) {
    return json(Words<T>::all[static_cast<int>(choice)]);
}
template <class A, class B> std::string json(const std::pair<A, B> &pair) {
    return '[' + json(pair.first) + ',' + json(pair.second) + ']';
}
template <class T> std::string json(const std::vector<T> &items) {
    std::string out;
    for (const T &item : items) out += (out.empty() ? "" : ",") + json(item);
    return '[' + out + ']';
}
template <class T> std::string json(const std::map<std::string, T> &entries) {
    std::string out;
    for (const auto &entry : entries) out += (out.empty() ? "" : ",") + json(entry.first) + ':' + json(entry.second);
    return '{' + out + '}';
}

} // namespace detail

/// {x, z} or {x, y, z} in metres, or the name of a place or a settlement.
struct Position : detail::Written {
    Position(double x, double z) : Written{detail::json(std::vector<double>{x, z})} {}
    Position(double x, double y, double z) : Written{detail::json(std::vector<double>{x, y, z})} {}
    Position(const Point &at) : Position(at.x, at.y, at.z) {}
    Position(const char *name) : Written{detail::json(name)} {}
    Position(const std::string &name) : Written{detail::json(name)} {}
    Position(const Id &id) : Written{detail::json(id)} {}
};

/// Text with a unit, as in "1h30m", or a duration of <chrono>.
struct Duration : detail::Written {
    Duration(const char *time) : Written{detail::json(time)} {}
    Duration(const std::string &time) : Written{detail::json(time)} {}
    template <class Count, class Unit>
    Duration(std::chrono::duration<Count, Unit> time)
        : Duration(std::to_string(std::chrono::round<std::chrono::milliseconds>(time).count()) + "ms") {}
};

/// Keys and their values, as a table of a scenario has them.
class Table {
  public:
    /// Sets any key: one of a question, a pool's budget, or one that has no setter.
    template <class T> Table &put(const std::string &key, const T &value) {
        keys_[key].text = detail::json(value);
        return *this;
    }
    std::string json() const { return detail::json(keys_); }

  private:
    std::map<std::string, detail::Written> keys_;
};

inline std::string detail::json(const Table &table) { return table.json(); }

/// Any command. Each has a type of its own in farfield::command.
struct Command : Table {
    explicit Command(const char *verb) { put("do", verb); }
};

/// What every command may have.
template <class Self> struct CommandOf : Command {
    explicit CommandOf(const char *verb) : Command(verb) {}
    /// When it runs, in milliseconds from the start. By default the next tick.
    Self &time(std::uint64_t tick) { return static_cast<Self &>(put("time", tick)); }
    /// A number that its facts repeat.
    Self &tag(std::uint64_t number) { return static_cast<Self &>(put("tag", std::to_string(number))); }
    /// The peer's number in lockstep. Within a tick, lower sources run first.
    Self &source(std::uint32_t peer) { return static_cast<Self &>(put("source", peer)); }
};

/// An answer, or any part of one, with the keys that it has in JSON. What is not there is null, which reads as 0 or as
/// empty. Copies share one tree.
class Value {
  public:
    Value() = default;
    /// Takes a tree from farfield_json_tree.
    explicit Value(std::string tree) : Value(std::make_shared<const std::string>(std::move(tree)), 0) {}

    /// One of FARFIELD_NODE_*.
    std::uint32_t kind() const { return node_.kind; }
    bool is_null() const { return kind() == FARFIELD_NODE_NULL; }
    bool flag() const { return node_.whole != 0; }
    std::int64_t whole() const { return node_.whole; }
    double number() const { return node_.number; }
    std::string text() const { return kind() == FARFIELD_NODE_TEXT ? tree_->substr(node_.start, node_.count) : ""; }
    Point point() const { return {at(0).number(), at(1).number(), at(2).number()}; }
    /// Its key in the table that holds it.
    std::string key() const { return node_.key ? tree_->c_str() + node_.key : ""; }

    /// How many items a list or a table has.
    std::size_t size() const { return kind() >= FARFIELD_NODE_LIST ? node_.count : 0; }
    Value at(std::size_t index) const {
        return index < size() ? Value(tree_, node_.start + index * sizeof node_) : Value();
    }
    Value operator[](std::string_view name) const {
        for (std::size_t index = 0; index < size(); index++)
            if (Value item = at(index); item.key() == name) return item;
        return {};
    }

    /// For a range-for over its items.
    struct Cursor {
        const Value *all;
        std::size_t index;
        Value operator*() const { return all->at(index); }
        void operator++() { index++; }
        bool operator!=(const Cursor &other) const { return index != other.index; }
    };
    Cursor begin() const { return {this, 0}; }
    Cursor end() const { return {this, size()}; }

    /// Reads it as any type that a fact's field has, such as std::vector<Id>.
    template <class T> T as() const {
        T value{};
        return read(value), value;
    }
    void read(bool &to) const { to = flag(); }
    void read(std::int64_t &to) const { to = whole(); }
    void read(double &to) const { to = number(); }
    void read(Id &to) const { to = text(); }
    void read(Point &to) const { to = point(); }
    void read(Value &to) const { to = *this; }
    /// Data that is not text comes as a list of bytes.
    void read(std::string &to) const {
        to = text();
        for (std::size_t index = 0; index < size(); index++) to += static_cast<char>(at(index).whole());
    }
    template <class T> std::enable_if_t<std::is_enum_v<T>> read(T &to) const {
        int index = 0;
        for (Word word : Words<T>::all)
            if (text() == word) to = static_cast<T>(index);
            else index++;
    }
    template <class T> void read(std::optional<T> &to) const {
        if (!is_null()) read(to.emplace());
    }
    template <class A, class B> void read(std::pair<A, B> &to) const { at(0).read(to.first), at(1).read(to.second); }
    template <class T> void read(std::vector<T> &to) const {
        for (std::size_t index = 0; index < size(); index++) at(index).read(to.emplace_back());
    }
    template <class T> void read(std::map<std::string, T> &to) const {
        for (std::size_t index = 0; index < size(); index++) at(index).read(to[at(index).key()]);
    }

  private:
    Value(std::shared_ptr<const std::string> tree, std::size_t offset) : tree_(std::move(tree)) {
        std::memcpy(&node_, tree_->data() + offset, sizeof node_);
    }

    std::shared_ptr<const std::string> tree_;
    FarfieldNode node_{};
};

} // namespace farfield
