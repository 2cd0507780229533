cmake_minimum_required(VERSION 3.21)
project(native C)
set(CMAKE_C_STANDARD 11)

# The Python that has dxbc2wgsl also has the wgpu wheel, and that has wgpu-native and webgpu.h.
# The wheel has no import library, so on Windows set WGPU_LIBRARY to that of a wgpu-native release.
find_program(DXBC2WGSL dxbc2wgsl REQUIRED)
find_package(Python3 REQUIRED)
execute_process(
  COMMAND ${Python3_EXECUTABLE} -c "import wgpu.resources as it; print(*it.__path__, end='')"
  OUTPUT_VARIABLE wheel)
find_path(WGPU_INCLUDE webgpu.h HINTS ${wheel} REQUIRED)
find_library(WGPU_LIBRARY NAMES wgpu_native-release wgpu_native HINTS ${wheel} REQUIRED)

# The web example's shaders, and the config that pairs them.
set(web ${CMAKE_CURRENT_SOURCE_DIR}/../web)
file(GLOB blobs CONFIGURE_DEPENDS ${web}/hlsl/*.dxbc)
add_custom_command(
  OUTPUT shaders.h
  COMMAND ${DXBC2WGSL} build ${web}/hlsl --header shaders.h
  COMMAND ${CMAKE_COMMAND} -E touch shaders.h
  DEPENDS ${blobs} ${web}/dxbc2wgsl.toml
  VERBATIM)

add_executable(native main.c host.c scene.c shaders.h)
target_include_directories(native PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${WGPU_INCLUDE})
target_link_libraries(native PRIVATE ${WGPU_LIBRARY} $<$<PLATFORM_ID:Linux>:m>)
