"""One package for pip and for colcon. What ROS also needs to know is read from package.xml."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "obedience_ros"
MANIFEST = ElementTree.parse("package.xml")
HAS_WHEELS = "platform_system == 'Linux' and platform_machine == 'x86_64'"
FEATURES = {
    "plots": ["matplotlib>=3.5"],
    "bags": ["rosbags>=0.11.9"],
    "console": ["aiohttp>=3.8"],
    # An extra, so that a robot's own ROS is never shadowed.
    "ros": [f"ros-rclpy[fastrtps]==9.1.2; {HAS_WHEELS}", f"ros-common-interfaces==5.5.1; {HAS_WHEELS}"],
}


def files(pattern):
    return sorted(str(path) for path in Path().glob(pattern) if path.is_file())


setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    maintainer=MANIFEST.findtext("maintainer"),
    maintainer_email=MANIFEST.find("maintainer").get("email"),
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={
        NAME: ["py.typed"],
        f"{NAME}.console": ["page/*"],
        f"{NAME}.gazebo": ["*.sdf"],
        f"{NAME}.ros": ["*.xml"],
        f"{NAME}.records.report": ["*.css", "*.html"],
        f"{NAME}.studies.user_study": ["plans/*.yaml"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/config", files("config/*")),
        (f"share/{NAME}/launch", files("launch/*.launch.py")),
        # Where `ros2 run` looks. As entry points they would need a setup.cfg, which would move `obedience` there too.
        (f"lib/{NAME}", files("scripts/*")),
    ],
    entry_points={"console_scripts": [f"obedience = {NAME}.cli:main"]},
    python_requires=">=3.10",
    install_requires=["numpy>=1.21", "scipy>=1.8", "pillow>=9.0", "pyyaml>=5.4", "rich>=11.2"],
    extras_require={
        **FEATURES,
        "all": [requirement for feature in FEATURES.values() for requirement in feature],
        # launch_testing's plugin fails on pytest 9.
        "test": ["pytest>=7,<9", "pytest-xdist>=2.5", "hypothesis>=6.36", "mcap>=1.1"],
        "browser": ["playwright>=1.40", "selenium>=4.11", "axe-playwright-python>=0.1.4"],
        "arm-model": ["pin>=3.1"],
        "docs": ["sphinx>=7.3", "myst-parser>=3", "furo>=2024.1"],
        "lint": ["ruff~=0.17.8", "mypy~=2.5.0", "import-linter~=2.18"],
    },
    zip_safe=False,
)
