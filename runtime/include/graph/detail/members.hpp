// The members of an aggregate, by structured bindings.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

namespace graph::detail {

inline constexpr std::size_t kMostMembers = 32;

template <std::size_t>
struct AnyMember {
  template <class T>
  operator T() const;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
template <class T, std::size_t... I>
constexpr bool takes_members(std::index_sequence<I...> /*members*/) {
  return requires { T{AnyMember<I>{}...}; };
}
#pragma GCC diagnostic pop

/// The most initialisers that it takes. Fewer may not do either, since a member need not have a default.
template <class T, std::size_t kCount = kMostMembers + 1>
constexpr std::size_t count_members() {
  if constexpr (kCount == 0 || takes_members<T>(std::make_index_sequence<kCount>())) {
    return kCount;
  } else {
    return count_members<T, kCount - 1>();
  }
}

/// Calls `visit` with all of them.
template <class T, class Visitor>
void with_members([[maybe_unused]] T& object, const Visitor& visit) {
  constexpr std::size_t kCount = count_members<T>();
  static_assert(kCount <= kMostMembers, "a struct of over 32 members is no tree; give it a member tensors()");
  if constexpr (kCount == 0) visit();
#define GRAPH_MEMBERS(count, ...)    \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = object;    \
    visit(__VA_ARGS__);              \
  }
  // clang-format off
  GRAPH_MEMBERS(1, a)
  GRAPH_MEMBERS(2, a,b)
  GRAPH_MEMBERS(3, a,b,c)
  GRAPH_MEMBERS(4, a,b,c,d)
  GRAPH_MEMBERS(5, a,b,c,d,e)
  GRAPH_MEMBERS(6, a,b,c,d,e,f)
  GRAPH_MEMBERS(7, a,b,c,d,e,f,g)
  GRAPH_MEMBERS(8, a,b,c,d,e,f,g,h)
  GRAPH_MEMBERS(9, a,b,c,d,e,f,g,h,i)
  GRAPH_MEMBERS(10, a,b,c,d,e,f,g,h,i,j)
  GRAPH_MEMBERS(11, a,b,c,d,e,f,g,h,i,j,k)
  GRAPH_MEMBERS(12, a,b,c,d,e,f,g,h,i,j,k,l)
  GRAPH_MEMBERS(13, a,b,c,d,e,f,g,h,i,j,k,l,m)
  GRAPH_MEMBERS(14, a,b,c,d,e,f,g,h,i,j,k,l,m,n)
  GRAPH_MEMBERS(15, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o)
  GRAPH_MEMBERS(16, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p)
  GRAPH_MEMBERS(17, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q)
  GRAPH_MEMBERS(18, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r)
  GRAPH_MEMBERS(19, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s)
  GRAPH_MEMBERS(20, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t)
  GRAPH_MEMBERS(21, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u)
  GRAPH_MEMBERS(22, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v)
  GRAPH_MEMBERS(23, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w)
  GRAPH_MEMBERS(24, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x)
  GRAPH_MEMBERS(25, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y)
  GRAPH_MEMBERS(26, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z)
  GRAPH_MEMBERS(27, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,z0)
  GRAPH_MEMBERS(28, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,z0,z1)
  GRAPH_MEMBERS(29, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,z0,z1,z2)
  GRAPH_MEMBERS(30, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,z0,z1,z2,z3)
  GRAPH_MEMBERS(31, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,z0,z1,z2,z3,z4)
  GRAPH_MEMBERS(32, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,z0,z1,z2,z3,z4,z5)
  // clang-format on
#undef GRAPH_MEMBERS
}

}  // namespace graph::detail
