#include "testgen/check.h"
#include "testgen/crc32.h"
#include "testgen/platform.h"
#include "testgen/probe.h"
#include "testgen/stream.h"

namespace testgen {
namespace {

const uint32_t kSignAndVersion = 0x04434754;  // "TGC" and 4, as in testgen/search/wire.py.

struct Header {
  uint32_t sign_and_version;
  uint32_t crc;  // Of all that follows it.
  uint32_t serial;
  uint32_t payload_bytes;  // A multiple of 16.
};

bool Fill(void* buffer, size_t bytes) {
  for (size_t filled = 0, came; filled < bytes; filled += came) {
    came = platform::ReadStream(static_cast<uint8_t*>(buffer) + filled, bytes - filled);
    if (came == 0) return false;
  }
  return true;
}

bool Discard(size_t bytes) {
  uint8_t piece[16];
  while (bytes != 0 && Fill(piece, sizeof(piece))) bytes -= sizeof(piece);
  return bytes == 0;
}

void SkipForLackOfRam(const char* name, size_t bytes) {
  Record("begin") << name;
  Record("note") << "Its data needs " << bytes << " bytes of RAM.";
  Record("end") << name << " no-memory first 0 -";
}

void ReadTensor(Reader& reader, NamedTensor& named) {
  named = NamedTensor();
  reader.Read(named.name);
  reader.Read(named.is_constant);
  testgen_tensor& tensor = named.tensor;
  reader.Read(tensor.dtype);
  if (tensor.dtype == TESTGEN_ABSENT) return;
  reader.Read(tensor.rank);
  for (int32_t axis = 0; axis < tensor.rank; ++axis) reader.Read(tensor.shape[axis]);
  reader.Read(tensor.scale_count);
  reader.Read(tensor.scale);
  reader.Read(tensor.zero_point);
  reader.Read(tensor.data);
}

void Run(const char* name, const uint8_t* payload, const Kernel& kernel, ParamsReader read_params) {
  Reader reader(payload);
  Case test = {};
  uint32_t thousand_operations;
  reader.Read(thousand_operations);
  test.operations = uint64_t{1000} * thousand_operations;
  reader.Read(test.tolerance);
  Bounds bounds;
  reader.Read(bounds.codes);
  reader.Read(bounds.reals);
  reader.Read(bounds.relative);
  reader.Read(bounds.halvings);
  reader.Read(bounds.signed_zeros);
  reader.Read(bounds.may_saturate);
  test.bounds = &bounds;
  testgen_call& call = test.call;
  reader.Read(call.rounding);
  reader.Read(call.model);
  Ports ports;
  reader.Read(ports.output_count);
  reader.Read(ports.state_count);
  reader.Read(ports.input_count);
  reader.Read(ports.steps);
  const int32_t count = ports.output_count + ports.state_count + ports.input_count;
  const size_t bytes = (static_cast<size_t>(count) * sizeof(NamedTensor) + 15) / 16 * 16;
  NamedTensor* tensors = static_cast<NamedTensor*>(platform::Allocate(bytes));
  if (tensors == nullptr) return SkipForLackOfRam(name, bytes);
  for (int32_t index = 0; index < count; ++index) ReadTensor(reader, tensors[index]);
  ports.tensors = tensors;
  test.ports = &ports;
  test.params = read_params(reader);
  static ReportRoom room;  // Off the stack, which is the kernel's to use.
  Report report(room);
  Check(name, kernel, test, report, /*reports_usage=*/false);
  platform::Release(tensors, bytes);
}

// Returns what is wrong with the frame, if anything.
const char* ServeFrame(const Header& header, const Kernel& kernel, ParamsReader read_params) {
  if (header.sign_and_version != kSignAndVersion) return "is of another version, or no frame";
  if (header.payload_bytes % 16 != 0) return "has a wrong length";
  char name[10] = "s";
  for (int i = 0; i < 8; ++i) name[8 - i] = "0123456789abcdef"[header.serial >> 4 * i & 15];
  uint8_t* payload = static_cast<uint8_t*>(platform::Allocate(header.payload_bytes));
  if (payload == nullptr) {
    if (!Discard(header.payload_bytes)) return "ends early";
    SkipForLackOfRam(name, header.payload_bytes);
    EndProbe();  // Its request, if it had one, was never read.
    return nullptr;
  }
  if (!Fill(payload, header.payload_bytes)) return "ends early";
  const uint32_t after_header = UpdateCrc(~0u, &header.serial, 8);
  if (~UpdateCrc(after_header, payload, header.payload_bytes) != header.crc) {
    return "has a wrong checksum";
  }
  const ProbeRequest& request = *reinterpret_cast<const ProbeRequest*>(payload);
  if (request.zero != 0) {
    Run(name, payload, kernel, read_params);
  } else {
    Run(name, payload + sizeof(request), BeginProbe(request, kernel), read_params);
    EndProbe();
  }
  platform::Release(payload, header.payload_bytes);
  return nullptr;
}

}  // namespace

const void* Reader::Array() {
  uint32_t bytes;
  Read(bytes);
  if (bytes == 0) return nullptr;
  const uint8_t* start = next_ + (0 - reinterpret_cast<uintptr_t>(next_)) % 16;
  next_ = start + (bytes + 3) / 4 * 4;
  return start;
}

void Serve(const char* path, const Kernel& kernel, ParamsReader read_params) {
  const char* damage = platform::OpenStream(path) ? nullptr : "cannot be read on this target";
  Header header;
  while (damage == nullptr) {
    platform::Flush();
    if (!Fill(&header, sizeof(header))) return;
    damage = ServeFrame(header, kernel, read_params);
  }
  Record("damaged") << damage;
  platform::Flush();
}

}  // namespace testgen
