dy2st_add_layer(dy2st_runtime .)
target_link_libraries(dy2st_runtime PUBLIC dy2st_abseil dy2st_highway dy2st_onednn dy2st_sleef
                      OpenMP::OpenMP_CXX)
