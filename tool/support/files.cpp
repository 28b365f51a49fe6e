#include "support/files.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include "support/misuse.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;

std::error_code write_all(llvm::raw_fd_ostream& out, std::string_view text) {
  out << text;
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

/// For pipes and devices, which renaming would replace.
std::error_code write_in_place(const fs::path& path, std::string_view text) {
  std::error_code error;
  llvm::raw_fd_ostream out(path.native(), error);
  return error ? error : write_all(out, text);
}

std::error_code write_and_rename(const fs::path& path, std::string_view text, std::optional<fs::perms> permissions) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) return error;
  if (fs::exists(target)) {
    if (!llvm::sys::fs::can_write(target.native())) return std::make_error_code(std::errc::permission_denied);
    if (!permissions) permissions = fs::status(target).permissions();
  }
  int descriptor = -1;
  llvm::SmallString<256> temporary;
  // Unlike createUniqueFile's pattern, this leaves a '%' in the folder's name alone.
  do {
    llvm::sys::fs::createUniquePath(".graphlift-%%%%%%%%", temporary, /*MakeAbsolute=*/false);
    temporary = (target.parent_path() / temporary.c_str()).native();
    error = llvm::sys::fs::openFileForWrite(temporary, descriptor, llvm::sys::fs::CD_CreateNew);
  } while (error == std::errc::file_exists);
  if (error) return error;

  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  error = write_all(out, text);
  if (!error && permissions) fs::permissions(temporary.c_str(), *permissions, error);
  if (!error) fs::rename(temporary.c_str(), target, error);
  if (error) fs::remove(temporary.c_str());
  return error;
}

bool holds(const fs::path& path, std::string_view text) {
  const auto buffer = llvm::MemoryBuffer::getFile(path.native());
  return buffer && std::string_view((*buffer)->getBuffer()) == text;
}

}  // namespace

bool FileSet::insert(const fs::path& path) {
  llvm::sys::fs::UniqueID identity;
  return !llvm::sys::fs::getUniqueID(path.native(), identity) && names_.emplace(identity, path).second;
}

const fs::path* FileSet::find(const fs::path& path) const {
  llvm::sys::fs::UniqueID identity;
  if (llvm::sys::fs::getUniqueID(path.native(), identity)) return nullptr;
  const auto found = names_.find(identity);
  return found == names_.end() ? nullptr : &found->second;
}

std::string read_file(const fs::path& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path.native());
  if (!buffer) throw Misuse("cannot read " + in_quotes(path) + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

bool write_file(const fs::path& path, std::string_view text, std::optional<fs::perms> permissions) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path == "-" || (fs::exists(status) && !fs::is_regular_file(status))) {
    error = write_in_place(path, text);
  } else if (holds(path, text)) {
    return false;
  } else {
    error = write_and_rename(path, text, permissions);
  }
  if (error) throw Misuse("cannot write " + in_quotes(path) + ": " + error.message());
  return true;
}

void make_directories(const fs::path& path) {
  std::error_code error;
  if (!path.empty()) fs::create_directories(path, error);
  if (error) throw Misuse("cannot create the folder " + in_quotes(path) + ": " + error.message());
}

}  // namespace graphlift
